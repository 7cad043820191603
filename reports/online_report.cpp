#include "reports/content.hpp"

namespace genbound {

ReportContent online_report(const Json& /*result*/) {
  return {};
}

}  // namespace genbound
