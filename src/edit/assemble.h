// Whole objects that an edit adds and removes, as `SceneEdit::add_assembly` and `remove` describe it.
#pragma once
#include "edit/edit_state.h"

namespace motu {

ObjectId assemble(EditState& edit, std::string_view name, const std::function<void(SceneSink&)>& fill,
                  Diagnostics& findings);

void remove_objects(EditState& edit, ObjectId object);

}  // namespace motu
