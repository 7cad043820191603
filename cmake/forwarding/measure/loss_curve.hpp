#pragma once

#include "measure/logs/loss_curve.hpp"
