#include <fmt/format.h>

#include "io/files.hpp"
#include "io/json.hpp"
#include "sim/runner.hpp"
#include "tests/sim/support.hpp"

using namespace genbound;
using namespace genbound::test;

TEST_CASE("The simulators agree with the reference values", "[sim][long]") {
  const std::string file = GENERATE("reference-ref.json", "reference-online.json");
  for (const Json& reference : Json::parse(read_text(source_file("tests/fixtures/" + file)))) {
    Parameters given;
    for (const auto& item : reference["params"].items()) {
      given.set(item.key(), item.value().is_string() ? Value(item.value().get<std::string>())
                                                     : Value(item.value().get<double>()));
    }
    INFO(given.text());
    // With one cell, a mean rests on an event of chance 1e-5, which has to be seen to give an
    // error.
    const bool rare = given.find("cells") != nullptr && given.number("cells") == 1;
    const Means means = simulate(reference["simulator"], given, rare ? 2'000'000 : 20'000);
    for (const auto& item : reference["expect"].items()) {
      check_agrees(means.at(item.key()), item.value()["mean"], item.value()["se"]);
    }
  }
}

TEST_CASE("The thread count changes no number", "[sim]") {
  const int threads = thread_count();
  for (const auto& simulator : simulators()) {
    set_thread_count(1);
    const Means alone = simulate(simulator->name, {}, 1003);
    set_thread_count(3);
    for (const auto& [name, mean] : simulate(simulator->name, {}, 1003)) {
      CAPTURE(simulator->name, name);
      CHECK(std::isnan(mean.mean) == name.starts_with("gd_"));  // those need iterate=on
      CHECK(fmt::format("{:a} {:a}", mean.mean, mean.standard_error) ==
            fmt::format("{:a} {:a}", alone.at(name).mean, alone.at(name).standard_error));
    }
  }
  set_thread_count(threads);
}

TEST_CASE("Every trial stays within its quantities' declared ranges", "[sim]") {
  const auto [name, text] = GENERATE(
      table<std::string, std::string>({{"sgld", "n=3 steps=40 eta=0.9 sigma=0.8"},
                                       {"sgd", "loss=huber n=3 d=2 steps=30 eta=1.5"},
                                       {"sgd", "loss=cosine n=4 d=64 steps=9 eta=3"},
                                       {"linear", "n=3 d=5 eta=1 steps=3 iterate=on"},
                                       {"online", "cells=3 n=2 batch=2 noise=0.4 holdout=2"}}));
  const auto simulator = find_simulator(name);
  const auto simulation = simulator->create(simulator->complete(parameters(text)), nullptr);
  Trials trials(simulation->quantities().size(), 0, 2000);
  simulation->run({1, 1}, trials);
  for (const Quantity& quantity : simulation->quantities()) {
    const auto values = trials.column(simulation->column_of(quantity.name));
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    CAPTURE(name, quantity.name);
    CHECK(*least >= std::max(quantity.range.lo, -quantity.loose_limit) - 1e-9);
    CHECK(*most <= std::min(quantity.range.hi, quantity.loose_limit) + 1e-9);
  }
}

TEST_CASE("Impossible settings are refused at once", "[sim][long]") {
  CHECK_FAILS(simulate("sgd", parameters("n=0"), 1), "n is '0', but must be a whole number from 1");
  CHECK_FAILS(simulate("sgd", parameters("loss=hubre"), 1), "did you mean 'huber'?");
  CHECK_FAILS(simulate("sgd", parameters("sigma=1"), 1), "sgd has no parameter 'sigma'");
  CHECK_FAILS(simulate("sgld", parameters("noise=2"), 1), "under π/2");
  CHECK_FAILS(simulate("linear", parameters("d=64"), 1), "d − spikes ≥ n");
  CHECK_FAILS(simulate("sgd", parameters("n=1e9 d=1e9"), 1), "GiB of memory");
  CHECK_FAILS(simulate("linear", parameters("n=1e7 d=1e9 spikes=2"), 1), "GiB of memory");
  CHECK_FAILS(simulate("online", parameters("cells=1e12"), 1), "GiB of memory");
  CHECK_FAILS(simulate("sgd", parameters("eta=50 steps=5000"), 1e9), "the run diverges");
  CHECK_FAILS(simulate("sgd", parameters("d=2 eta=50 steps=5000"), 1e9), "the run diverges");
  CHECK_FAILS(simulate("linear", parameters("eta=50 steps=5000"), 1e9), "the run diverges");
}

TEST_CASE("What is undefined comes with its reason", "[sim]") {
  CHECK_HAS(simulate("sgd", parameters("signal=0"), 16).at("ref_alpha").reason, "without signal");
  CHECK_HAS(simulate("sgd", parameters("steps=0"), 16).at("ref_alpha").reason, "denominator is 0");
  CHECK_HAS(simulate("linear", parameters("steps=0"), 16).at("ref_alpha").reason, "0/0");
}
