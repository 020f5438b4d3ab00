// Messages as bytes. All ranks run one build, so the format needs no version.
#pragma once
#include "load/members.h"

namespace motu::cluster {

/// `Message` is a variant of all that one topic carries.
template <class Message>
std::string pack(const Message& message) {
  ArchiveWriter writer;
  writer(message);
  return writer.take();
}

template <class Message>
Message unpack(std::string_view bytes) {
  return ArchiveReader(bytes).next<Message>();
}

}  // namespace motu::cluster
