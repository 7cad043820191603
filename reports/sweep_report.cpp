#include "reports/content.hpp"

namespace genbound {

ReportContent sweep_report(const Json& /*result*/) {
  return {};
}

}  // namespace genbound
