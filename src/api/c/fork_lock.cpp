#include "api/c/fork_lock.h"

#include <pthread.h>

#include <memory>
#include <mutex>

namespace riptide::api {
namespace {

std::shared_mutex activeCallsMutex;
std::mutex forkPendingMutex;  // blocks new calls while a fork is pending, to prevent its starvation

void lockBeforeFork() {
  forkPendingMutex.lock();
  activeCallsMutex.lock();
}

void unlockInParent() {
  activeCallsMutex.unlock();
  forkPendingMutex.unlock();
}

/// Reinitialises both mutexes. The child cannot unlock them, because its thread ID differs from the owner's.
void resetLocksInChild() {
  std::construct_at(&activeCallsMutex);
  std::construct_at(&forkPendingMutex);
}

const int kForkHandlerError = pthread_atfork(lockBeforeFork, unlockInParent, resetLocksInChild);

}  // namespace

std::shared_lock<std::shared_mutex> acquireForkLock() {
  if (kForkHandlerError != 0) throw std::bad_alloc();  // pthread_atfork fails only with ENOMEM
  const std::scoped_lock forkPendingLock(forkPendingMutex);
  return std::shared_lock(activeCallsMutex);
}

}  // namespace riptide::api
