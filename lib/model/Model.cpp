// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "model/Model.h"

namespace cudaleak::model {

llvm::Expected<Model> Model::load(llvm::ArrayRef<std::string>) {
  return Model();
}

} // namespace cudaleak::model
