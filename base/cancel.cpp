#include "base/cancel.hpp"

#include <utility>

namespace genbound {
namespace {

thread_local CancelScope::Question question_of_thread = nullptr;

}  // namespace

CancelScope::CancelScope(Question is_cancelled)
    : outer_(std::exchange(question_of_thread, is_cancelled)) {}

CancelScope::~CancelScope() {
  question_of_thread = outer_;
}

CancelScope::Question CancelScope::current() {
  return question_of_thread;
}

void stop_if_cancelled() {
  if (question_of_thread != nullptr && (*question_of_thread)()) throw Cancelled();
}

}  // namespace genbound
