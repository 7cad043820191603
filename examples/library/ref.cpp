// REF Complexity from the losses of three trainings, before and after.

#include <genbound/theory/ref_complexity.hpp>
#include <iostream>
#include <vector>

int main() {
  const genbound::LossChange real{.initial = 2.0, .final = 0.5};
  const std::vector<genbound::LossChange> random_labels{{2.0, 1.5}, {2.0, 1.0}};
  std::cout << "REF " << genbound::ref_complexity(real, random_labels).ref << '\n';
}
