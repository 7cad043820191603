#include <fmt/format.h>

#include "base/text.hpp"
#include "measure/logs/log_ref.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

LogRef compare(const std::vector<std::string>& texts, const std::string& column = "",
               const LogOptions& options = {}) {
  std::vector<LogFile> logs;
  logs.reserve(texts.size());
  for (const std::string& text : texts)
    logs.push_back(parse_log(text, fmt::format("log{}", logs.size())));
  return ref_from_logs(loss_curves(logs, column, ""), options);
}

/// The same log on real and random labels: its final loss is written @.
LogRef compare_form(const std::string& form, const std::string& column = "") {
  return compare({replace_all(form, "@", "0.5"), replace_all(form, "@", "2.0")}, column);
}

}  // namespace

TEST_CASE("Each framework's log gives its last training loss", "[measure]") {
  const std::string form = GENERATE(
      // Lightning
      "epoch,step,train_loss,val_loss\n0,49,2.2,\n0,99,,9\n1,149,@,\n1,199,,8\n",
      "epoch,step,train_loss_epoch,train_loss_step\n0,49,,7\n0,99,2.2,\n1,149,,7\n1,199,@,\n",
      "step,train_loss,val_loss\n49,2.2,nan\n99,nan,9\n149,@,nan\n199,nan,8\n",
      // Keras
      "epoch,accuracy,loss,val_loss\n0,0.1,2.2,nan\n1,0.3,@,nan\n",
      "My run\nEpoch;Loss;val_loss\n0;2.2;NA\n1;@;NA\n",
      R"({"loss": [2.2, @], "val_loss": [NaN, NaN]})",
      // TensorBoard, and Weights & Biases
      "Wall time,Step,Value\n1.7e9,10,2.2\n1.8e9,20,@\n",
      "\"Step\",\"run-1 - train/loss\",\"run-1 - train/loss__MIN\",\"run-1 - "
      "train/loss__MAX\"\n\"1\",\"2.2\",\"0\",\"9\"\n\"2\",\"@\",\"0\",\"9\"\n",
      // Hugging Face, and JSON Lines
      "{\n\"log_history\": [{\"step\": 0, \"eval_loss\": 5}, {\"step\": 4, \"loss\": 2.2, \"lr\": "
      "null},\n{\"step\": 8, \"loss\": @}, {\"step\": 8, \"train_loss\": 7}]}",
      "{\"step\": 5, \"train\": {\"loss\": 2.2}}\r\n\r\n{\"step\": 7, \"note\": "
      "\"NaN\"}\r\n{\"step\": 9, \"train\": {\"loss\": @}}\r\n",
      "# made by train.py\n{\"step\": 5, \"loss\": @}\n",
      // Resumed from step 20, newest first, and without steps
      "step,loss\n10,2.2\n20,9\n30,9\n40,9\n20,2.1\n30,@\n", "step,loss\n30,@\n20,2.1\n10,2.2\n",
      "loss\n2.2\n@\n");
  INFO(form);
  const LogRef result = compare_form(form);
  CHECK(result.ref.no_init == 0.25);
  CHECK(std::isnan(result.ref.ref));
  CHECK_HAS(result.no_initial_loss, "log0 does not hold the loss before training");
}

TEST_CASE("With the loss at step 0, REF is Algorithm 1's ratio", "[measure]") {
  const LogRef result = compare({"step,loss\n0,4\n10,2\n20,1\n30,0.1\n",
                                 "step,loss\n0,2\n20,1.5\n25,0\n", "step,loss\n0,5\n20,2.5\n"});
  CHECK(result.step == 20);
  CHECK(result.ref.ref == Approx(0.25 / ((0.75 + 0.5) / 2)));
  CHECK(result.ref.no_noise == 0.25);
  CHECK(result.ref.no_signal == Approx(1.6));
  CHECK(result.ref.no_init == 0.5);
  CHECK(result.ref.ref_interval.lo == Approx(0.25 / (0.625 + 12.7062047 * 0.125)));
  CHECK(
      compare({"epoch,loss\n0,4\n1,1\n", "epoch,loss\n0,2\n1,1\n"}, "", {.first_is_initial = true})
          .ref.ref == 0.5);
}

TEST_CASE("A noisy loss is averaged, and a smooth one is not", "[measure]") {
  std::string noisy = "step,loss\n";
  std::string smooth = noisy;
  for (int step = 1; step <= 200; ++step) {
    noisy += fmt::format("{},{}\n", step, step % 2 == 0 ? 0.5 : 1.5);
    smooth += fmt::format("{},{}\n", step, 400.0 / step);
  }
  const LogRef result = compare({noisy, smooth});
  CHECK((result.readings[0].averaged == 20 && result.readings[1].averaged == 1));
  CHECK(result.ref.no_init == 0.5);
  CHECK(compare({noisy, smooth}, "", {.smooth = 1}).ref.no_init == 0.25);
}

TEST_CASE("What a log leaves open is named", "[measure]") {
  const std::string yolo =
      "   epoch,  train/box_loss,  train/cls_loss,   val/box_loss\n 1, 3, 2.2, 4\n 2, 3, @, 4\n";
  CHECK_FAILS(compare_form(yolo), "choose one with --column: 'train/box_loss', 'train/cls_loss'");
  CHECK(compare_form(yolo, "train/cls_loss").ref.no_init == 0.25);
  CHECK_FAILS(compare_form(yolo, "train/cls_los"), "did you mean 'train/cls_loss'?");
  CHECK_FAILS(compare_form("step,val_loss\n1,@\n"), "no column looks like a training loss");
  CHECK_FAILS(compare_form("step,loss\n1,2\n2,oops\n3,@\n"),
              "log0, line 3, column 'loss': 'oops' is not a number");
  CHECK_FAILS(compare_form("{\"loss\": 1}\n{\"loss\": @\n"), "log0, line 2");
  CHECK_FAILS(compare_form("step,loss\n1,@\n2,-1\n"), "never negative");
  CHECK_FAILS(compare({"step,loss\n1,2\n2,1\n3,nan\n", "step,loss\n1,2\n2,2\n3,2\n"}),
              "not finite from step 3 on: that run diverged");
  CHECK_FAILS(compare({"step,loss\n1,2\n2,1\n", "step,loss\n5,2\n6,2\n"}), "share no step");
  CHECK_FAILS(compare({"step,loss\n1,2\n2,1\n", "epoch,loss\n1,2\n2,2\n"}),
              "log1 has no column 'step'");
}
