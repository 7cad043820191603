#pragma once

#include <functional>
#include <string_view>

namespace genbound {

/// By default, every core that the process may use.
void set_thread_count(int threads);
int thread_count();

/// Throws MachineError if the threads, each holding this much, would not fit in memory.
void require_thread_memory(double bytes, std::string_view what);

/// Calls `body(i)` for i < count on all threads. Of the exceptions, it rethrows that of the lowest
/// i, so that the message does not depend on the threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace genbound
