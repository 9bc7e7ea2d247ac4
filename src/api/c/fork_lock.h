// Makes the host application's fork() wait for the API calls in progress.
#pragma once

#include <shared_mutex>

namespace riptide::api {

/// Returns a lock that blocks fork() during a call. Otherwise a child could inherit a locked mutex that no thread
/// would release.
std::shared_lock<std::shared_mutex> acquireForkLock();

}  // namespace riptide::api
