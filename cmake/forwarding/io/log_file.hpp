#pragma once

#include "io/logs/log_file.hpp"
