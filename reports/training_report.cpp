#include "reports/content.hpp"

namespace genbound {

ReportContent training_report(const Json& /*result*/) {
  return {};
}

}  // namespace genbound
