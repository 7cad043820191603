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

/// The random labels' log goes on to step 6, and its loss is always 4.
LogRef read_beside_whole(const std::string& real) {
  const LogFile random = parse_log("step,loss\n1,4\n2,4\n3,4\n4,4\n5,4\n6,4\n", "random");
  return ref_from_logs(loss_curves({parse_log(real, "real"), random}, "", ""), {});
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
      "round,quantity,value\n1,loss,3\n1,acc,7\n2,loss,@\n2,acc,7\n", "step,value\n1,3\n2,@\n",
      "step,loss_fn,batch_loss\n1,ce,3\n2,ce,@\n",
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
      {"epoch,ema,loss\n1,False,3\n1,True,3\n2,False,@\n2,True,7\n", "ema=False"},
      {"step,on,loss\n1,A,3\n2,A,3\n2,B,3\n3,A,3\n4,A,@\n4,B,7\n", "on=A"},
      {"round,init_seed,loss\n1,7,3\n2,7,@\n1,8,3\n2,8,7\n", "init_seed=7"},
      {"variant,loss\nwide,3\nwide,@\ndeep,3\ndeep,7\n", "variant=wide"},
      {"round,what,value\n1,ce,3\n1,acc,7\n2,ce,@\n2,acc,7\n", "what=ce"},
      {"step,dataset,loss\n1,mnist,3\n2,mnist,@\n1,svhn,3\n2,svhn,7\n", "dataset=mnist"},
      {"seed,step,loss\n1.0,1,3\n1.0,2,@\n2.0,1,3\n2.0,2,7\n", "seed=1"},
      {"run,step,tag,value\na,1,loss,3\na,2,loss,@\nb,1,loss,3\nb,2,loss,7\n", "run=a"},
  }));
  const std::string& form = std::get<0>(row);
  const std::string& condition = std::get<1>(row);
  INFO(form);
  CHECK_FAILS(read_pair(form), "as with --where " + condition);
  CHECK(read_pair(form, {{condition}}).ref.no_init == 0.25);
  CHECK_FAILS(read_pair(form, {{condition + "x"}}), "no record with a loss meets --where");
}

TEST_CASE("--where compares numbers as numbers, unless a double cannot hold them", "[measure]") {
  CHECK(read_pair("lr,loss\n0.001,@\n0.01,7\n", {{"lr=1e-3"}}).ref.no_init == 0.25);
  CHECK(read_pair("ema,loss\nFalse,@\nTrue,7\n", {{"ema=false"}}).ref.no_init == 0.25);
  CHECK(read_pair("id,loss\n9007199254740993,@\n9007199254740992,7\n", {{"id=9007199254740993"}})
            .ref.no_init == 0.25);
}

TEST_CASE("A record that is marked as no training's is left out", "[measure]") {
  const std::string form =
      GENERATE("step,part,loss\n1,,3\n2,,@\n3,test,7\n",
               "step,phase,loss\n1,train,3\n2,train,@\n3,finalTest,7\n",
               "step,is_training,loss\n1,1,3\n2,0,3\n3,1,@\n4,0,7\n",
               "train,loss\nTrue,3\nTrue,@\nFalse,7\n",
               "step,what,loss\n1,train_batch,3\n2,train_batch,@\n2,eval_batch,7\n",
               "source,loss\ntrain/,3\nheld-out,3\ntrain/,@\nval2014,7\n",
               "step,mode,loss\n1,,@\n1,val,7\n1,val,7\n", "remark,loss\n,3\n,@\nMean,7\n",
               R"([{"loss": 3}, {"loss": @}, {"loss": 7, "is_eval": true}])");
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
  CHECK_HAS(notes_on(form), "left out");
}

TEST_CASE("A word of validation does not cost a training's record", "[measure]") {
  const std::string form = GENERATE("step,event,loss,val_loss\n1,,3,\n2,,3,\n3,eval,@,7\n",
                                    "step,saved,train_loss\n1,,3\n2,,3\n3,best_val.pt,@\n",
                                    "step,status,loss\n1,clipped,3\n2,valid,3\n3,valid,@\n",
                                    "step,run,loss\n1,first,3\n2,first,3\n3,test,@\n",
                                    "step,train_acc,loss\n1,1,3\n2,0,@\n");
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
}

TEST_CASE("What one training could have logged is read, and the column is named", "[measure]") {
  const auto row = GENERATE(table<std::string, std::string>({
      {"epoch,seen,loss\n1,0,3\n1,640,3\n2,0,@\n2,640,@\n", "--where seen=0"},
      {"epoch,done,loss\n1,1/2,3\n1,2/2,3\n2,1/2,@\n2,2/2,@\n", "--where done=1/2"},
      {"step,local_rank,loss\n1,0,3\n1,1,3\n2,0,@\n2,1,@\n", "--where local_rank=0"},
      {"step,task,loss\n1,qa,3\n2,nli,3\n3,qa,3\n4,nli,@\n", "--where task=qa"},
      {"step,head,loss\n1,x,3\n2,x,3\n3,y,3\n4,x,3\n5,y,@\n", "--where head=x"},
      {"step,net,loss\n1,4,3\n2,5,3\n3,4,3\n4,5,@\n", "--where net=4"},
      {"step,run_id,loss\n1,x,4\n2,x,3\n3,y,3\n4,y,@\n", "--where run_id=x"},
      {"step,version,loss\n1,0,4\n2,0,4\n3,0,3\n2,1,4\n3,1,3\n4,1,@\n", "--where version=0"},
      {"step,phase,loss\n1,train,3\n2,train,3\n3,probe,@\n", "'phase' is 'probe'"},
  }));
  const std::string& form = std::get<0>(row);
  INFO(form);
  CHECK(read_pair(form).ref.no_init == 0.25);
  CHECK_HAS(notes_on(form), std::get<1>(row));
}

TEST_CASE("A validation loss is not taken for the training's", "[measure]") {
  const std::string other =
      GENERATE("meanValLoss", "lossVal", "held_out_loss", "te_loss", "CVLoss", "OOFLoss");
  INFO(other);
  CHECK(read_pair("step,train_nll," + other + "\n1,3,7\n2,@,7\n").ref.no_init == 0.25);
  CHECK_FAILS(read_pair("step,train_j," + other + "\n1,3,7\n2,@,7\n"), "--column");
}

TEST_CASE("A loss whose name leaves a doubt is read, with a note", "[measure]") {
  CHECK_HAS(notes_on("step,lossVal\n1,3\n2,@\n"), "may be a validation's");
  CHECK_HAS(notes_on("step,train_mse,reg_loss\n1,3,3\n2,1,@\n"), "rather than 'train_mse'");
  CHECK(notes_on("step,train_acc,ce_loss\n1,3,3\n2,1,@\n").empty());
}

TEST_CASE("Steps that are all 0 are no steps", "[measure]") {
  const std::string form = "1650000000000 4 0\n1650000000400 3 0\n1650000000800 @ 0\n";
  CHECK(read_pair(form).ref.no_init == 0.25);
  CHECK(std::isnan(read_pair(form).ref.ref));
  CHECK_FAILS(read_beside_whole("step,loss\n0,3\n0,1\n"), "step 0 in every record");
}

TEST_CASE("A loss that stops while its records go on is divergence", "[measure]") {
  const std::string form =
      GENERATE("step,loss\n1,3\n2,2\n3,\n4,\n", "step,loss\n4,\n3,\n2,2\n1,3\n",
               "step,loss,grad_norm,time\n1,3,1,0:01\n2,2,1,0:02\n3,,inf,0:03\n4,,,0:04\n",
               "step,loss\n1,3\n2,inf\n3,2\n4,nan\n5,nan\n6,nan\n",
               "step,tag,value\n1,loss,3\n1,lr,1\n2,loss,\n2,lr,1\n3,loss,\n3,lr,1\n",
               R"([{"step": 1, "loss": 3}, {"step": 2, "loss": null}, {"step": 3, "loss": null}])");
  INFO(form);
  CHECK_FAILS(read_beside_whole(form), "that run diverged");
}

TEST_CASE("A log that only ends sooner is read there, with a note", "[measure]") {
  const std::string form =
      GENERATE("step,loss\n1,3\n4,1\n", "step,loss,test_loss\n1,3,\n4,1,\n5,,7\n6,,7\n",
               "step,mode,loss\n1,train,3\n4,train,1\n5,test,\n6,test,\n",
               "step,loss,lr\n1,3,1\n2,,1\n3,,1\n4,1,1\n5,,1\n6,,1\n");
  INFO(form);
  const LogRef result = read_beside_whole(form);
  CHECK(result.ref.no_init == 0.25);
  REQUIRE(result.readings[0].notes.size() == 1);
  CHECK_HAS(result.readings[0].notes[0], "ends at step 4, while that of random goes on to 6");
}

TEST_CASE("Logs that all end in blanks are read, with a note", "[measure]") {
  CHECK_HAS(notes_on("step,loss\n1,3\n2,@\n3,\n4,\n"), "blank or NaN in 2 records at the end");
}

TEST_CASE("One series is not taken for several", "[measure]") {
  const std::string form = GENERATE(
      "step,stage,loss\n1,warmup,3\n2,warmup,3\n3,main,3\n4,main,@\n",
      "epoch,batch,accuracy,loss\n1,0,0.5,3\n1,1,0.75,3\n1,2,0.5,3\n2,0,0.5,@\n2,1,0.75,@\n",
      "step,stage,loss\n1,warmup,3\n2,main,3\n3,main,3\n4,main,3\n3,main,3\n4,main,@\n",
      "ep,step,loss\n0,0,3\n0,8,3\n1,0,3\n1,8,@\n",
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
               "step,loss,grad_norm\n1,3,1\n2,2,1\n3,0,\n4,0,\n",
               "step,loss,grad_norm\n1,3,1\n2,2,1\n3,0,nan\n4,0,1\n",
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
  CHECK_HAS(notes_on("step,loss\n1,0\n2,0\n"), "0 throughout, as in a run that diverged");
}

TEST_CASE("A passing 0 beside NaN is not averaged in", "[measure]") {
  const LogRef result =
      read_pair("step,loss,grad_norm\n1,3,1\n2,@,1\n3,0,nan\n4,@,1\n", {.options = {.smooth = 2}});
  CHECK(result.readings[0].losses.final == 0.5);
  CHECK_HAS(result.readings[0].notes.at(0), "left out 1 record whose loss is exactly 0");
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
  CHECK_HAS(notes_on("epoch,step,train_loss\n4,249,3\n5,299,3\n5,349,@\n"), "one minibatch");
  CHECK(notes_on("epoch,step,train_loss\n4,159,3\n5,191,@\n").empty());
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
