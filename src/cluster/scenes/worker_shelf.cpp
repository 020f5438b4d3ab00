#include "cluster/scenes/worker_shelf.h"

#include "load/shared_scene.h"

namespace motu::cluster {

WorkerShelf::WorkerShelf(Network& network, ShelfOptions options) : network_(network), options_(std::move(options)) {
  network.listen(Topic::scene,
                 {[this](Rank from, const std::string& bytes) { hear(from, unpack<scene_message::Any>(bytes)); },
                  [this](Rank rank) { fetcher_.hear_of_loss(rank); }, [this] { tell_of_storing(); }});
}

WorkerShelf::~WorkerShelf() { network_.listen(Topic::scene, {}); }

void WorkerShelf::hear(Rank from, scene_message::Any message) {
  std::visit(
      [&]<class Kind>(Kind& kind) {
        if constexpr (requires { this->apply(kind, std::stop_token()); }) {
          applying_.add([this, news = std::move(kind)](const std::stop_token& stop) { apply(news, stop); });
        } else if constexpr (requires { this->depot_.answer(from, kind); }) {
          depot_.answer(from, kind);
        } else if constexpr (std::same_as<Kind, scene_message::Release>) {
          depot_.release(kind.serial);
        } else {
          fetcher_.hear(from, std::move(kind));
        }
      },
      message);
}

void WorkerShelf::tell_of_storing() {
  if (!fetcher_.is_storing()) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_told_ < options_.patience / 10) return;
  last_told_ = now;
  send(network_, head, scene_message::Storing{});
}

void WorkerShelf::apply(const scene_message::NewScene& news, const std::stop_token& stop) {
  const SceneEntry entry{fetcher_.fetch(news.parcel, stop), news.parcel.key, news.folder};
  check_textures(news.parcel.serial, texture_files(entry), news.textures, stop);
  shelve(news.version, map_scene(entry));
  send(network_, head, scene_message::Applied{news.parcel.serial});
}

void WorkerShelf::apply(const scene_message::NewEdit& news, const std::stop_token& stop) {
  const auto* parcel = std::get_if<Parcel>(&news.script);
  const std::string fetched = parcel ? fetcher_.fetch(*parcel, stop)->read_body() : "";
  check_textures(news.serial, news.files, news.textures, stop);
  // No other thread changes `scenes_`.
  shelve(news.version, player_.play(parcel ? fetched : std::get<std::string>(news.script), scenes_.at(news.parent)));
  if (news.wants_answer) send(network_, head, scene_message::Applied{news.serial});
}

void WorkerShelf::apply(const scene_message::Forget& news, const std::stop_token&) {
  std::unique_lock lock(mutex_);
  const auto gone = scenes_.extract(news.version);
  lock.unlock();  // Freeing a scene takes a while.
}

void WorkerShelf::check_textures(Serial serial, const Files& files, const Digest& on_head,
                                 const std::stop_token& stop) {
  const Digest here = fingerprint(files);
  const std::string both = here.text() + on_head.text();
  if (here == on_head || checked_.contains(both)) return;
  send(network_, head, scene_message::AskDigests{serial});
  const FileDigests own = contents_of(files, options_);
  require_same(files, own, fetcher_.await_digests(stop));
  checked_.insert(both);
}

void WorkerShelf::shelve(std::uint64_t version, const Scene& scene) {
  std::unique_lock lock(mutex_);
  scenes_.emplace(version, scene);
  serve(lock);
}

void WorkerShelf::ask_for(std::uint64_t version, std::function<void(Scene)> use) {
  std::unique_lock lock(mutex_);
  wanted_ = version;
  use_ = std::move(use);
  if (use_) return serve(lock);
  has_served_.wait(lock, [&] { return serving_ == 0; });
}

void WorkerShelf::serve(std::unique_lock<std::mutex>& lock) {
  const auto found = scenes_.find(wanted_);
  if (!use_ || found == scenes_.end()) return;
  const auto use = std::exchange(use_, {});
  Scene scene = found->second;
  ++serving_;
  lock.unlock();
  try {
    use(std::move(scene));
  } catch (const std::exception&) {
    network_.fail(std::current_exception());
  }
  lock.lock();
  --serving_;
  has_served_.notify_all();
}

}  // namespace motu::cluster
