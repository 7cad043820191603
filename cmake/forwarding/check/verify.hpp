#pragma once

#include "check/verdict/verify.hpp"
