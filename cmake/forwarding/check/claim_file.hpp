#pragma once

#include "check/claims/claim_file.hpp"
#include "check/verdict/finding.hpp"
