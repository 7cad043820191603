// Logs that are easy to misread. In each, the real labels end at 0.5 and the random ones at 2.

#include <fmt/format.h>

#include "base/text.hpp"
#include "measure/logs/log_ref.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

struct Choices {
  std::vector<std::string> where;
  std::string column;
  LogOptions options;
};

/// The final loss is written @. The first may be ^, which is 1 on real labels and 4 on random ones.
LogRef read_pair(const std::string& form, const Choices& choices = {}) {
  const auto log = [&](const char* name, const char* first, const char* last) {
    return parse_log(replace_all(replace_all(form, "@", last), "^", first), name);
  };
  return ref_from_logs(loss_curves({log("real", "1", "0.5"), log("random", "4", "2")},
                                   choices.column, "", choices.where),
                       choices.options);
}

std::string notes_on(const std::string& form, const Choices& choices = {}) {
  return join(read_pair(form, choices).readings[0].notes, "\n");
}

}  // namespace

TEST_CASE("Only the training loss is read from a log that mixes it with others", "[measure]") {
  const std::string form = GENERATE(
      "epoch,split,loss\n1,Train,3\n1,Valid,3\n2,Train,@\n2,Valid,7\n2,test,9\n",
      "epoch,what,batch,loss\n1,training,1,3\n1,eval,1,3\n2,training,1,@\n2,training,2,@\n2,eval,1,"
      "7\n",
      "phase,loss\ntrain,3\nval,3\ntrain,@\nval,7\n",
      R"({"mode": "train", "epoch": 1, "iter": 50, "loss": 3}
         {"mode": "val", "epoch": 1, "iter": 7, "loss": 3}
         {"mode": "train", "epoch": 2, "iter": 50, "loss": @}
         {"mode": "val", "epoch": 2, "iter": 7, "loss": 9})",
      ",step,tag,value\n0,1,Loss/train,3\n1,2,Loss/train,@\n2,1,Loss/val,3\n3,2,Loss/"
      "val,7\n4,2,acc,9\n",
      "Wall time,Step,Metric,Value\n1,1,lr,7\n1,1,loss,3\n2,2,lr,7\n2,2,loss,@\n",
      R"({"metrics": [{"key": "loss", "value": 3, "step": 1}, {"key": "loss", "value": @, "step": 2},
                      {"key": "val_loss", "value": 9, "step": 2}]})",
      "step,loss_value,valloss,val-loss,loss_scale\n1,3,9,9,9\n2,@,9,9,9\n",
      "step,value\n1,3\n2,@\n", "step,loss_fn,batch_loss\n1,ce,3\n2,ce,@\n",
      "iter,loss_cls,Total Loss,loss_mask\n1,9,3,9\n2,9,@,9\n");
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
}

TEST_CASE("Several series in one log are refused until one is chosen", "[measure]") {
  const auto row = GENERATE(table<std::string, std::string>({
      {"seed,step,loss\n1,1,3\n1,2,@\n2,1,3\n2,2,7\n", "seed=1"},
      {"_step,fold,loss\n1,0,3\n2,0,@\n3,1,3\n4,1,7\n", "fold=0"},
      {"run,loss\na,3\na,@\nb,3\nb,7\n", "run=a"},
      {"epoch,lr,loss\n1,0.1,3\n1,0.2,3\n2,0.1,@\n2,0.2,7\n", "lr=0.1"},
      {"epoch,net,loss\n1,big,3\n1,big,3\n2,big,@\n1,small,3\n2,small,7\n", "net=big"},
      {"epoch,criterion,loss\n1,ce,3\n1,mse,3\n2,ce,@\n2,mse,7\n", "criterion=ce"},
      {"step,stage,loss\n1,G,3\n2,D,3\n3,G,@\n4,D,7\n", "stage=G"},
      {"epoch,is_train,loss\n1,True,3\n1,False,3\n2,True,@\n2,False,7\n", "is_train=True"},
      {"run,step,tag,value\na,1,loss,3\na,2,loss,@\nb,1,loss,3\nb,2,loss,7\n", "run=a"},
  }));
  const std::string& form = std::get<0>(row);
  const std::string& condition = std::get<1>(row);
  INFO(form);
  CHECK_FAILS(read_pair(form), "as with --where " + condition);
  CHECK(read_pair(form, {{condition}}).ref.no_init == 0.25);
  CHECK_FAILS(read_pair(form, {{condition + "x"}}), "no record with a loss meets --where");
}

TEST_CASE("One series is not taken for several", "[measure]") {
  const std::string form = GENERATE(
      "step,stage,loss\n1,warmup,3\n2,warmup,3\n3,main,3\n4,main,@\n",
      "epoch,batch,accuracy,loss\n1,0,0.5,3\n1,1,0.75,3\n1,2,0.5,3\n2,0,0.5,@\n2,1,0.75,@\n",
      "step,host,loss\n1,a,3\n2,a,9\n3,a,9\n2,b,3\n3,b,@\n",
      "step,loss\n3,2\n1,3\n5,@\n2,3\n4,1\n");
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
}

TEST_CASE("A second run is not averaged with the first, nor taken for its start", "[measure]") {
  const std::string form = GENERATE("epoch,loss\n0,7\nepoch,loss\n0,@\n",
                                    "step,loss\r\n0,4\r\n9,3\r\nstep,loss\r\n0,3\r\n9,@\r\n",
                                    "step,loss\n0,4\n9,3\n0,3\n9,2.5\n0,2.2\n9,@\n");
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
  CHECK(std::isnan(read_pair(form).ref.ref));
  CHECK_HAS(notes_on(form), "a second run");
  CHECK(read_pair("step,loss\n0,4\n9,3\n0,4\n9,@\n").ref.no_noise == 0.125);
  CHECK(notes_on("epoch,loss\n0,7\nepoch,loss\n1,@\n").empty());
}

TEST_CASE("A step that starts again in each epoch is no resume", "[measure]") {
  const std::string form = GENERATE("epoch,step,loss\n0,0,4\n0,8,3\n1,0,3\n1,8,@\n",
                                    "Epoch,Iter,Loss\n1/2,0,4\n1/2,8,3\n2/2,0,3\n2/2,8,@\n",
                                    "epoch,step,loss\n1,8,@\n1,0,3\n0,8,3\n0,0,4\n");
  INFO(form);
  CHECK(read_pair(form).ref.no_noise == 0.125);
  CHECK(notes_on(form).empty());
  CHECK(read_pair("epoch,step,loss\n1,390,4\n2,390,3\n3,390,@\n").ref.no_init == 0.25);
  CHECK(std::isnan(read_pair("epoch,step,loss\n7,0,4\n7,8,3\n8,0,@\n").ref.ref));
  // The random labels' log ends an epoch sooner, at the same inner step.
  const auto curves = loss_curves({parse_log("epoch,step,loss\n0,8,3\n1,8,1\n2,8,0.1\n", "a"),
                                   parse_log("epoch,step,loss\n0,8,3\n1,8,2\n", "b")},
                                  "", "");
  CHECK(ref_from_logs(curves, {}).ref.no_init == 0.5);
}

TEST_CASE("A loss of exactly 0 beside NaN is divergence", "[measure]") {
  const std::string diverged =
      GENERATE("step,loss,grad_norm\n1,3,1\n2,2,nan\n3,2,nan\n4,0,nan\n5,0.0,nan\n",
               "step,loss,grad_norm\n1,0,inf\n2,0,nan\n", "step,loss\n1,3\n2,2\n3,nan\n4,0\n5,0\n",
               R"([{"step": 1, "loss": 3}, {"step": 1, "eval_loss": 3}, {"step": 2, "loss": 0.0},
                   {"step": 2, "eval_loss": NaN}])");
  INFO(diverged);
  CHECK_FAILS(read_pair(diverged), "that run diverged");
}

TEST_CASE("A loss that is rounded to 0 is kept, and a sudden 0 is noted", "[measure]") {
  CHECK(notes_on("step,loss,val_loss\n1,3,nan\n2,0.001,nan\n3,0,nan\n").empty());
  CHECK(notes_on("step,loss,grad_norm\n1,3,nan\n2,0.001,1\n3,0,0.1\n4,0,0.1\n").empty());
  CHECK_HAS(notes_on("step,loss\n1,3\n2,2\n3,0\n"), "drops from 2 to exactly 0 at step 3");
}

TEST_CASE("A tracker's step 0 is the initial loss only on evidence, or by a flag", "[measure]") {
  const std::string form =
      GENERATE("Wall time,Step,Value\n1.7e9,0,^\n1.8e9,1,@\n", "Step,a-1 - loss\n0,^\n1,@\n",
               "{\"_step\": 0, \"loss\": ^}\n{\"_step\": 2, \"loss\": @}\n",
               "[[1.7e9, 0, ^], [1.8e9, 5, @]]", "1650000000000 ^ 0\n1650000000400 @ 1\n");
  INFO(form);
  CHECK_HAS(read_pair(form).no_initial_loss, "often a trained epoch");
  CHECK(read_pair(form).ref.no_init == 0.25);
  CHECK(read_pair(form, {.options = {.first_is_initial = true}}).ref.ref == 1);
  const std::string agreeing = replace_all(form, "^", "4");
  CHECK(read_pair(agreeing).ref.no_noise == 0.125);
  CHECK_HAS(notes_on(agreeing), "--first-is-trained");
  CHECK(std::isnan(read_pair(agreeing, {.options = {.first_is_trained = true}}).ref.ref));
}

TEST_CASE("A log's epochs show what its steps count", "[measure]") {
  CHECK_HAS(read_pair("step,epoch,loss\n0,1,4\n1,2,@\n").no_initial_loss, "steps count epochs");
  CHECK(read_pair("_step,epoch,loss\n0,0,^\n1,0,3\n2,1,@\n").ref.ref == 1);
  CHECK_HAS(notes_on("step,loss\n0,^\n1,@\n"), "although the first loss is 1");
}

TEST_CASE("A final loss of one minibatch is warned of", "[measure]") {
  CHECK_HAS(notes_on("epoch,step,train_loss\n1,49,3\n3,99,@\n"), "one minibatch");
  CHECK_HAS(notes_on("epoch,step,train_loss\n0,9,3\n0,19,3\n1,29,@\n"), "one minibatch");
  CHECK(notes_on("epoch,step,train_loss\n0,31,3\n1,63,@\n").empty());
  const std::string both =
      "epoch,step,train_loss_step,train_loss_epoch\n0,0,4,\n0,1,3,\n0,1,,3\n1,2,3,\n1,3,@,\n1,3,,@"
      "\n";
  CHECK(notes_on(both).empty());
  CHECK_HAS(read_pair(both).no_initial_loss, "--column train_loss_step");
  CHECK(read_pair(both, {.column = "train_loss_step"}).ref.no_noise == 0.125);
}

TEST_CASE("JSON logs are read in each usual shape", "[measure]") {
  const std::string form = GENERATE(
      R"({"step": {"0": 1, "1": 2}, "loss": {"0": 3, "1": @}})",
      R"({"0": {"step": 1, "loss": 3}, "1": {"step": 2, "loss": @}})",
      R"({"columns": ["step", "loss"], "index": [0, 1], "data": [[1, 3], [2, @]]})",
      R"({"schema": {"fields": []}, "data": [{"step": 1, "loss": 3}, {"step": 2, "loss": @}]})",
      R"({"lr": 0.1, "history": {"loss": [3, @]}})", R"({"lr": 0.1, "train_losses": [3, @]})",
      "[3,\n @]\n");
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
  CHECK_FAILS(read_pair("[[1, 3], [2, @]]"), "does not name its columns");
}
