#pragma once

#include "measure/logs/log_ref.hpp"
