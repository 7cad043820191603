#pragma once

#include "measure/table/table_ref.hpp"
