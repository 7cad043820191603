#include "reports/content.hpp"

namespace genbound {

ReportContent measures_report(const Json& /*result*/) {
  return {};
}

}  // namespace genbound
