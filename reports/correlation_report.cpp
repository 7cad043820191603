#include "reports/content.hpp"

namespace genbound {

ReportContent correlation_report(const Json& /*result*/) {
  return {};
}

}  // namespace genbound
