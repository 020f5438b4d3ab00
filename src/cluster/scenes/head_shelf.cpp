#include "cluster/scenes/head_shelf.h"

#include <algorithm>

namespace motu::cluster {
namespace {

/// A worker plays a shorter script in about the time that the head would take to hear of it.
constexpr std::size_t slow_script_bytes = 16 << 10;
/// A longer one goes from node to node, as a scene does.
constexpr std::size_t parcel_script_bytes = 1 << 20;
/// Workers are given up when the head holds this much for them, besides the parcel that they are at and the newest.
constexpr std::uint64_t most_held_bytes = std::uint64_t{4} << 30;

}  // namespace

class HeadShelf::Follower final : public SceneFollower {
 public:
  Follower(std::shared_ptr<HeadShelf> shelf, std::uint64_t version) : shelf_(std::move(shelf)), version_(version) {}
  ~Follower() override { shelf_->forget(version_); }

  std::unique_ptr<CallLog> begin_edit() const override;

 private:
  std::shared_ptr<HeadShelf> shelf_;
  std::uint64_t version_;
};

class HeadShelf::Log final : public CallLog {
 public:
  Log(std::shared_ptr<HeadShelf> shelf, std::uint64_t parent) : shelf_(std::move(shelf)), parent_(parent) {}

  void add(calls::Any call) override { script_.add(std::move(call)); }
  std::size_t mark() const override { return script_.mark(); }
  void cut(std::size_t mark) noexcept override { script_.cut(mark); }
  std::shared_ptr<const SceneFollower> commit(const Scene& next) override {
    shelf_->share_edit(parent_, next, std::move(script_));
    return std::make_shared<Follower>(shelf_, next.version());
  }

 private:
  std::shared_ptr<HeadShelf> shelf_;
  std::uint64_t parent_;
  ScriptWriter script_;
};

std::unique_ptr<CallLog> HeadShelf::Follower::begin_edit() const { return std::make_unique<Log>(shelf_, version_); }

HeadShelf::HeadShelf(Network& network, ShelfOptions options, Hooks hooks)
    : network_(network), options_(std::move(options)), hooks_(std::move(hooks)), applied_(network.size()) {
  applied_[head] = all_applied;
  network.listen(Topic::scene,
                 {[this](Rank from, const std::string& bytes) { hear(from, unpack<scene_message::Any>(bytes)); },
                  [this](Rank rank) { note_applied(rank, all_applied); }});
}

void HeadShelf::close() {
  network_.listen(Topic::scene, {});
  announcing_.close();
  hashing_.close();
  depot_.reset();
}

Scene HeadShelf::share(const Scene& scene, EntryMaker entry) {
  const std::uint64_t version = scene.version();
  {
    const std::lock_guard lock(mutex_);
    const Serial serial = versions_[version] = last_scene_ = last_slow_ = ++last_serial_;
    announcing_.add([this, serial, version, make = std::move(entry)](const std::stop_token& stop) {
      const SceneEntry made = make(stop);
      Parcel parcel = offer(serial, *made.file);
      parcel.key = made.key;
      const Digest textures = file_dossier(serial, texture_files(made), parcel.bytes);
      broadcast(scene_message::NewScene{version, parcel, made.folder, textures});
    });
  }
  return with_follower(scene, std::make_shared<Follower>(shared_from_this(), version));
}

void HeadShelf::share_edit(std::uint64_t parent, const Scene& next, ScriptWriter script) {
  scene_message::NewEdit news{
      .version = next.version(), .parent = parent, .script = script.finish(next), .files = script.files()};
  news.wants_answer = !news.files.empty() || std::get<std::string>(news.script).size() > slow_script_bytes;

  const std::lock_guard lock(mutex_);
  news.serial = ++last_serial_;
  if (news.wants_answer) last_slow_ = news.serial;
  versions_[news.version] = last_slow_;
  announcing_.add([this, news = std::move(news)](const std::stop_token& stop) mutable {
    std::uint64_t parcel_bytes = 0;
    if (const auto& bytes = std::get<std::string>(news.script); bytes.size() > parcel_script_bytes) {
      EntryContents contents;
      contents.body.add(std::as_bytes(std::span(bytes)));
      parcel_bytes = contents.file_bytes();
      news.script = offer(news.serial, *write_temporary_entry(std::move(contents), stop));
    }
    news.textures = news.wants_answer ? file_dossier(news.serial, news.files, parcel_bytes) : fingerprint({});
    broadcast(std::move(news));
  });
}

void HeadShelf::forget(std::uint64_t version) {
  const std::lock_guard lock(mutex_);
  versions_.erase(version);
  announcing_.add([this, version](const std::stop_token&) { broadcast(scene_message::Forget{version}); });
}

Parcel HeadShelf::offer(Serial serial, const EntryFile& entry) {
  depot_->stock_whole(serial, entry.file());
  return {serial, entry.file()->identity().size, entry.digest()};
}

Digest HeadShelf::file_dossier(Serial serial, Files files, std::uint64_t parcel_bytes) {
  const Digest print = fingerprint(files);
  const std::lock_guard lock(mutex_);
  std::uint64_t held = 0;
  for (const auto& [earlier, dossier] : dossiers_)
    if (earlier != dossiers_.begin()->first) held += dossier->parcel_bytes;
  for (Rank worker = 0; held > most_held_bytes && worker < network_.size(); ++worker)
    if (applied_[worker] < dossiers_.begin()->first) network_.give_up(worker);

  if (std::ranges::min(applied_) == all_applied) {
    depot_->release(serial);
  } else {
    dossiers_[serial] = std::make_shared<Dossier>(Dossier{.files = std::move(files), .parcel_bytes = parcel_bytes});
  }
  return print;
}

void HeadShelf::broadcast(const scene_message::Any& message) {
  const std::string bytes = pack(message);
  for (Rank worker = head + 1; worker < network_.size(); ++worker) network_.send(worker, Topic::scene, bytes);
}

bool HeadShelf::has_arrived(Rank worker, std::uint64_t version) const {
  const std::lock_guard lock(mutex_);
  const auto found = versions_.find(version);
  return found != versions_.end() && applied_.at(worker) >= found->second;
}

void HeadShelf::wait_for_workers(const std::function<bool()>& should_stop) {
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now(); !should_stop();) {
    network_.check();
    std::unique_lock lock(mutex_);
    if (std::ranges::min(applied_) >= last_scene_) return;
    if (Clock::now() > std::max(start, last_storing_) + options_.patience / 2) return;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void HeadShelf::hear(Rank from, const scene_message::Any& message) {
  using namespace scene_message;
  if (const auto* applied = std::get_if<Applied>(&message)) note_applied(from, applied->serial);
  if (const auto* question = std::get_if<AskPiece>(&message)) depot_->answer(from, *question);
  if (const auto* question = std::get_if<AskPath>(&message)) depot_->answer(from, *question);
  if (const auto* question = std::get_if<AskRoute>(&message)) send_route(from, question->serial);
  if (const auto* question = std::get_if<AskDigests>(&message)) send_digests(from, question->serial);
  if (std::holds_alternative<Storing>(message)) {
    const std::lock_guard lock(mutex_);
    last_storing_ = std::chrono::steady_clock::now();
  }
}

void HeadShelf::note_applied(Rank worker, Serial serial) {
  std::unique_lock lock(mutex_);
  applied_[worker] = serial;
  const auto done = dossiers_.upper_bound(std::ranges::min(applied_));
  if (done == dossiers_.begin()) return;
  std::map<Serial, std::shared_ptr<Dossier>> closed(dossiers_.begin(), done);
  dossiers_.erase(dossiers_.begin(), done);
  const auto scene = closed.find(last_scene_);
  const auto workers = static_cast<int>(applied_.size() - std::ranges::count(applied_, all_applied));
  lock.unlock();

  if (std::ranges::any_of(closed, [](const auto& item) { return item.second->parcel_bytes > 0; })) {
    depot_->release(closed.rbegin()->first);
    broadcast(scene_message::Release{closed.rbegin()->first});
  }
  if (scene != closed.end() && workers > 0)
    hooks_.has_spread(workers, static_cast<int>(scene->second->receivers.size()) - 1);
}

void HeadShelf::send_route(Rank worker, Serial serial) {
  const std::lock_guard lock(mutex_);
  std::vector<Rank>& receivers = dossiers_.at(serial)->receivers;
  scene_message::Route route;
  for (std::size_t place = receivers.size(); place > 0;) route.sources.push_back(receivers[place /= 2]);
  receivers.push_back(worker);
  send(network_, worker, route);
}

void HeadShelf::send_digests(Rank worker, Serial serial) {
  const std::lock_guard lock(mutex_);
  hashing_.add([this, worker, dossier = dossiers_.at(serial)](const std::stop_token&) {
    if (!dossier->digests) dossier->digests = contents_of(dossier->files, options_);
    send(network_, worker, scene_message::Digests{*dossier->digests});
  });
}

}  // namespace motu::cluster
