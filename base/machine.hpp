#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace genbound {

std::string_view version();
std::string processor_name();
std::string system_name();

/// The bytes that this process may use: physical memory, or a lower container or ulimit bound.
double usable_memory();
/// The bytes that this process holds now.
double memory_in_use();

/// Throws MachineError, before anything is allocated, if `what` would not fit.
void require_memory(double bytes, std::string_view what);

/// Asks for large pages under memory that is about to be filled, which saves most page faults.
void prefer_huge_pages(void* start, std::size_t bytes);

/// Where a program is on PATH.
std::optional<std::filesystem::path> find_program(std::string_view name);
/// Where the file is that holds this code: the program, or a shared library that links it.
std::filesystem::path own_folder();

}  // namespace genbound
