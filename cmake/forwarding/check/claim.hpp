#pragma once

#include "check/claims/claim.hpp"
#include "check/verdict/finding.hpp"
