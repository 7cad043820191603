#include "check/claims/claim_file.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/binding.hpp"
#include "check/claims/claim_model.hpp"
#include "check/claims/grid.hpp"
#include "check/language/parser.hpp"
#include "check/language/statement.hpp"
#include "io/toml_reader.hpp"
#include "sim/function/function.hpp"
#include "sim/model/model_simulator.hpp"
#include "sim/model/syntax/parser.hpp"
#include "sim/registry.hpp"

namespace genbound {
namespace {

using toml::node;

constexpr std::size_t most_claims = 1000;
constexpr std::size_t most_definitions = 1000;
constexpr std::size_t most_assumptions = 100;
/// Of a model, with its `any_…` names.
constexpr std::size_t most_keys = 100;
/// Of the whole file. Each claim gets its own copy of what the file shares.
constexpr std::size_t most_terms_read = 2'000'000;

/// Binds every expression at the simulator's defaults, so that a misspelt name is found before
/// anything runs.
void check_names(const Claim& claim) {
  const Parameters defaults = claim.simulator->complete({});
  const auto point = std::make_shared<Point>();
  point->simulation = claim.simulator->create(defaults, nullptr);
  std::vector<Scope> scopes{{defaults, point}};
  if (claim.has_slope()) {
    scopes.push_back(scopes[0]);
    scopes[0].values.set(claim.along, 1.0);
    scopes[1].values.set(claim.along, 2.0);
  }
  const auto where_defined = [](const auto& check) {
    try {
      check();
    } catch (const NotApplicable&) {
      // It may be defined on the claim's own cells, where it is bound again.
    }
  };
  where_defined([&] {
    const Expr bound = bind_names(claim.statement, claim, scopes, 0);
    check_statement(bound);
    if (claim.fit && !contains(bound, Op::name)) {
      fail_at(claim.statement->place, "the statement does not use the fitted constant");
    }
  });
  for (const Assumption& assumption : claim.assumptions) {
    if (assumption.condition)
      where_defined([&] { bind_names(assumption.condition, claim, scopes, 0); });
  }
  for (const Expr& expr : {claim.trivial, claim.tolerance, claim.variance}) {
    if (expr) where_defined([&] { bind_as_mean(expr, claim, scopes, 0); });
  }
  for (const Expr& expr : claim.tracked())
    where_defined([&] { bind_as_mean(expr, claim, scopes, 0); });
}

class ClaimReader {
 public:
  ClaimReader(const TomlReader& file, const toml::table& entry, const TrialFunctions& functions,
              std::size_t& terms_read)
      : file_(file), entry_(entry), functions_(functions), terms_read_(terms_read) {}

  Claim read() {
    file_.allow_keys(
        entry_, {"id",     "simulator",   "statement", "expected",  "let",      "assume", "grid",
                 "search", "along",       "trivial",   "tolerance", "variance", "fit",    "terms",
                 "ablate", "quick_gates", "title",     "source",    "fault",    "note",   "repair",
                 "proof",  "model",       "whole",     "track"});
    read_identity();
    for (const toml::table* owner : {&file_.root(), &entry_}) {
      if (const node* let = owner->get("let")) read_definitions(*let, owner == &entry_);
    }
    claim_.statement = expression(required("statement"), "statement");
    if (const node* assume = entry_.get("assume")) read_assumptions(*assume, true);
    if (const node* grid = entry_.get("grid")) claim_.grid = read_grid(*grid);
    if (const node* search = entry_.get("search")) read_search(*search);
    if (const node* fit = entry_.get("fit")) read_fit(*fit);
    if (const node* track = entry_.get("track")) read_track(*track);
    read_options();
    read_description();
    file_.placing_errors(entry_, [&] {
      if (function_) return adopt_function(claim_, function_, read_whole());
      if (!model_) return check_names(claim_);
      tally(adopt_model(claim_, model_, read_whole()), entry_);
      for (const Block& block : claim_.grid) tally(block.axes.size(), entry_);
    });
    return std::move(claim_);
  }

 private:
  void tally(std::size_t terms, const node& where) const {
    terms_read_ += terms;
    if (terms_read_ > most_terms_read) {
      file_.fail_on(
          where.source(),
          fmt::format("with what they share, the claims have over {} terms; split the file",
                      most_terms_read));
    }
  }

  Expr tallied(Expr expr, const node& where) const {
    tally(expr->size, where);
    return expr;
  }

  Expr expression(const node& text, std::string_view what) const {
    return tallied(parse(file_.source(text, what)), text);
  }

  const node& required(std::string_view key) const {
    if (const node* value = entry_.get(key)) return *value;
    file_.fail_on(entry_.source(), fmt::format("this claim has no '{}'", key));
  }

  std::string text(std::string_view key) const {
    return entry_.contains(key) ? std::string(trim(file_.text(required(key), key))) : "";
  }

  std::string one_of(std::string_view key, const std::vector<std::string>& choices) const {
    std::string value = text(key);
    if (entry_.contains(key) && std::count(choices.begin(), choices.end(), value) == 0) {
      file_.fail_on(required(key).source(),
                    fmt::format("{} is one of: {}", key, join(choices, ", ")));
    }
    return value;
  }

  /// "@name" stands for that entry of the file's table `section`.
  const node* shared_entry(const node& item, std::string_view section) const {
    if (!item.is_string() || !item.as_string()->get().starts_with('@')) return nullptr;
    const std::string name = item.as_string()->get().substr(1);
    std::vector<std::string> known;
    if (const node* shared = file_.root().get(section)) {
      for (const auto& [key, value] : file_.table(*shared, section)) {
        if (key.str() == name) return &value;
        known.emplace_back(key.str());
      }
    }
    file_.fail_on(item.source(),
                  fmt::format("[{}] has no '{}'; {}", section, name, suggestion(name, known)));
  }

  void read_identity() {
    claim_.id = file_.text(required("id"), "id");
    if (trim(claim_.id).empty() || claim_.id.size() > 200) {
      file_.fail_on(required("id").source(), "id must have from 1 to 200 characters");
    }
    if (const node* model = entry_.get("model")) {
      read_model(*model);
    } else if (functions_.contains(text("simulator"))) {
      take_function(functions_.at(text("simulator")));
    } else {
      read_simulator();
    }
    if (const node* expected = entry_.get("expected")) {
      file_.placing_errors(*expected, [&] { claim_.expected = verdict_named(text("expected")); });
    }
  }

  void read_simulator() {
    if (!entry_.contains("simulator"))
      file_.fail_on(entry_.source(), "this claim has no 'simulator' or 'model'");
    file_.placing_errors(required("simulator"),
                         [&] { claim_.simulator = find_simulator(text("simulator")); });
    if (const node* whole = entry_.get("whole"))
      file_.fail_on(whole->source(), "'whole' goes with a model; a simulator knows its parameters");
  }

  /// Its parameters are known only when the rest of the claim is. Until then no key counts as read.
  void read_model(const node& given) {
    if (const node* simulator = entry_.get("simulator"))
      file_.fail_on(simulator->source(), "a claim has a 'simulator' or a 'model', not both");
    const node* shared = shared_entry(given, "models");
    const node& written = shared != nullptr ? *shared : given;
    const std::string code = file_.text(written, "a model");
    tally(code.size() / 2, written);
    model_ = model::parse_model(file_.source(written, "a model"));
    if (model_->choices.size() > most_keys)
      file_.fail_on(written.source(), fmt::format("the limit is {} any_… names", most_keys));
    claim_.model = described_ = std::make_shared<ClaimModel>(
        ClaimModel{.text = code, .choices = names_of(model_->choices)});
    claim_.simulator = std::make_shared<Simulator>(model_simulator(model_, {}));
  }

  void take_function(std::shared_ptr<const TrialFunction> function) {
    function_ = std::move(function);
    claim_.model = described_ = std::make_shared<ClaimModel>(ClaimModel{.text = function_->text});
    claim_.simulator =
        std::make_shared<Simulator>(function_simulator(function_, function_->choices, {}, {}));
  }

  void add_models_key(const toml::key& key) const {
    if (described_->unread.size() == most_keys)
      file_.fail_on(key.source(), fmt::format("the limit is {} keys", most_keys));
    described_->unread.push_back({.name = std::string(key.str())});
  }

  std::vector<PlacedName> read_whole() const {
    std::vector<PlacedName> names;
    if (const node* whole = entry_.get("whole")) {
      for (const node* item : TomlReader::items(*whole)) {
        std::string name = file_.text(*item, "a name in whole");
        names.push_back(
            {std::move(name), {std::make_shared<Source>(file_.source(*item, "whole"))}});
      }
    }
    return names;
  }

  void read_definitions(const node& let, bool own) {
    for (const auto& [key, value] : TomlReader::entries(file_.table(let, "let"))) {
      const std::string name(key->str());
      const Expr definition = expression(*value, name);
      if (claim_.parameter(name) == nullptr) {
        claim_.let[name] = definition;
      } else if (own && model_) {
        file_.fail_on(key->source(), fmt::format("the model sets '{}' by an any_…", name));
      } else if (own) {
        file_.fail_on(key->source(), fmt::format("'{}' is a parameter of {}; set it in the grid",
                                                 name, claim_.simulator->name));
      }
    }
    if (claim_.let.size() > most_definitions)
      file_.fail_on(let.source(), fmt::format("the limit is {} let names", most_definitions));
  }

  void read_assumptions(const node& list, bool may_refer) {
    for (const node* item : TomlReader::items(list)) {
      if (const node* shared = may_refer ? shared_entry(*item, "assumptions") : nullptr) {
        read_assumptions(*shared, false);
        continue;
      }
      Assumption assumption;
      const node* condition = item;
      if (const toml::table* table = item->as_table()) {
        file_.allow_keys(*table, {"that", "label"});
        condition = table->get("that");
        if (const node* label = table->get("label")) assumption.label = file_.text(*label, "label");
        if (table->empty()) file_.fail_on(item->source(), "an assumption needs 'that' or 'label'");
      }
      if (condition != nullptr) assumption.condition = expression(*condition, "an assumption");
      if (assumption.label.empty() && assumption.condition)
        assumption.label = to_text(assumption.condition);
      claim_.assumptions.push_back(std::move(assumption));
      if (claim_.assumptions.size() > most_assumptions)
        file_.fail_on(list.source(), fmt::format("the limit is {} assumptions", most_assumptions));
    }
  }

  Axis read_axis(const toml::key& key, const node& values) const {
    Axis axis{std::string(key.str())};
    if (described_ && !claim_.has_key(axis.name)) add_models_key(key);
    if (!claim_.has_key(axis.name)) {
      file_.fail_on(key.source(),
                    fmt::format("'{}' is neither a parameter of {} nor a let name; {}",
                                shorten(axis.name, 60), claim_.simulator->name,
                                suggestion(axis.name, names_of(claim_.simulator->parameters))));
    }
    const ParameterSpec* spec = claim_.parameter(axis.name);
    for (const node* item : TomlReader::items(values)) {
      const Expr& value = axis.values.emplace_back(
          tallied(grid_value(claim_, axis.name, file_.source(*item, axis.name)), *item));
      if (spec == nullptr || described_ || (!item->is_number() && value->op != Op::text)) continue;
      file_.placing_errors(*item, [&] {
        spec->check(item->is_number() ? Value(item->value_or(infinity)) : Value(value->text));
      });
    }
    if (axis.values.empty())
      file_.fail_on(values.source(), fmt::format("{} has no values", axis.name));
    return axis;
  }

  Block read_block(const node& item) const {
    Block block;
    for (const auto& [key, values] : TomlReader::entries(file_.table(item, "a grid"))) {
      if (key->str() != "only") {
        block.axes.push_back(read_axis(*key, *values));
        continue;
      }
      const std::string use = file_.text(*values, "only");
      if (use != "full" && use != "data")
        file_.fail_on(values->source(), "only is one of: full, data");
      block.use = use == "full" ? Block::Use::full_preset : Block::Use::table;
    }
    return block;
  }

  std::vector<Block> read_grid(const node& grid) const {
    std::vector<Block> blocks;
    for (const node* item : TomlReader::items(grid)) {
      const node* shared = shared_entry(*item, "grids");
      for (const node* block : shared != nullptr ? TomlReader::items(*shared) : std::vector{item}) {
        blocks.push_back(read_block(*block));
      }
      file_.placing_errors(grid, [&] { limit_cells(claim_, blocks); });
    }
    return blocks;
  }

  void read_search(const node& search) {
    for (const node* item : TomlReader::items(search)) {
      const node* shared = shared_entry(*item, "searches");
      for (const auto& [key, values] :
           TomlReader::entries(file_.table(shared != nullptr ? *shared : *item, "search"))) {
        std::erase_if(claim_.search,
                      [name = key->str()](const SearchRange& range) { return range.name == name; });
        claim_.search.push_back(read_range(*key, *values));
      }
    }
  }

  SearchRange read_range(const toml::key& key, const node& values) const {
    Axis axis = read_axis(key, values);
    SearchRange range{.name = axis.name, .values = std::move(axis.values)};
    const auto ends = TomlReader::items(values);
    if (ends.size() != 2 || !ends[0]->is_number() || !ends[1]->is_number()) return range;
    range.between = {ends[0]->value_or(infinity), ends[1]->value_or(infinity)};
    if (!range.between->bounded() || range.between->lo > range.between->hi) {
      file_.fail_on(values.source(), "a range is [low, high], with finite ends");
    }
    const ParameterSpec* spec = claim_.parameter(range.name);
    range.whole =
        spec != nullptr ? spec->domain.whole : ends[0]->is_integer() && ends[1]->is_integer();
    return range;
  }

  void read_fit(const node& value) {
    const toml::table& table = file_.table(value, "fit");
    file_.allow_keys(table, {"constant", "grid"});
    if (table.size() != 2) file_.fail_on(value.source(), "fit needs 'constant' and 'grid'");
    claim_.fit = Fit{file_.text(*table.get("constant"), "constant"), read_grid(*table.get("grid"))};
    if (claim_.has_key(claim_.fit->constant)) {
      file_.fail_on(value.source(), "the fitted constant needs a name of its own");
    }
  }

  void read_track(const node& value) {
    constexpr std::size_t most_measures = 3;
    const toml::table& table = file_.table(value, "track");
    file_.allow_keys(table, {"target", "by", "bound"});
    if (!table.contains("target") || !table.contains("by"))
      file_.fail_on(value.source(), "track needs 'target' and 'by'");
    Track track{.target = expression(*table.get("target"), "target")};
    for (const node* item : TomlReader::items(*table.get("by")))
      track.measures.push_back(expression(*item, "a measure"));
    if (track.measures.empty() || track.measures.size() > most_measures) {
      file_.fail_on(table.get("by")->source(),
                    fmt::format("by lists from 1 to {} measures", most_measures));
    }
    if (const node* bound = table.get("bound")) track.bound = expression(*bound, "bound");
    claim_.track = std::move(track);
  }

  std::string term(const node& item) const {
    std::string name = file_.text(item, "a term");
    const auto used = claim_.definitions_in({claim_.statement});
    if (std::count(used.begin(), used.end(), name) == 0) {
      file_.fail_on(item.source(), fmt::format("'{}' is not a let name that the statement uses; {}",
                                               name, suggestion(name, used)));
    }
    return name;
  }

  void read_options() {
    for (auto [key, field] :
         {std::pair{"trivial", &claim_.trivial}, std::pair{"tolerance", &claim_.tolerance},
          std::pair{"variance", &claim_.variance}}) {
      if (const node* value = entry_.get(key)) *field = expression(*value, key);
    }
    if (const node* terms = entry_.get("terms")) {
      for (const node* item : TomlReader::items(*terms)) {
        const std::string name = term(*item);
        if (std::count(claim_.terms.begin(), claim_.terms.end(), name) > 0)
          file_.fail_on(item->source(), fmt::format("the term '{}' is listed twice", name));
        claim_.terms.push_back(name);
      }
    }
    if (const node* ablate = entry_.get("ablate")) claim_.ablate = term(*ablate);
    claim_.quick_student_gates = one_of("quick_gates", {"student"}) == "student";
    if (entry_.contains("along")) claim_.along = text("along");
    const ParameterSpec* along = claim_.parameter(claim_.along);
    const bool numeric = along != nullptr
                             ? along->domain.choices.empty() && !claim_.is_choice(claim_.along)
                             : claim_.has_key(claim_.along);
    if (!numeric && (entry_.contains("along") || claim_.fit || claim_.has_slope())) {
      file_.fail_on(
          entry_.source(),
          fmt::format("along must name a numeric parameter or a let name, not '{}'", claim_.along));
    }
  }

  void read_description() {
    claim_.title = text("title");
    claim_.source = text("source");
    claim_.fault = one_of("fault", {"typo", "missing hypothesis", "proof gap", "false statement"});
    claim_.note = replace_all(text("note"), "\n", " ");
    claim_.repair = text("repair");
    if (const node* proof = entry_.get("proof")) {
      for (const node* item : TomlReader::items(*proof))
        claim_.proof.push_back(file_.text(*item, "a step"));
    }
  }

  const TomlReader& file_;
  const toml::table& entry_;
  const TrialFunctions& functions_;
  std::size_t& terms_read_;
  Claim claim_;
  std::shared_ptr<const model::Model> model_;
  std::shared_ptr<const TrialFunction> function_;
  /// Of a model or a function.
  std::shared_ptr<ClaimModel> described_;
};

}  // namespace

std::vector<Claim> parse_claims(std::string_view text, const std::string& origin) {
  return parse_claims(text, origin, {});
}

std::vector<Claim> parse_claims(std::string_view text, const std::string& origin,
                                const TrialFunctions& functions) {
  if (text.size() > largest_claim_file)
    fail("{}: too large: the limit for a claim file is 1 MiB", origin);
  const TomlReader file(text, origin);
  file.check_format(claim_format);
  file.allow_keys(file.root(),
                  {"format", "claim", "let", "grids", "assumptions", "searches", "models"});
  std::vector<Claim> claims;
  std::set<std::string> ids;
  std::size_t terms_read = 0;
  if (const node* entries = file.root().get("claim")) {
    for (const node* entry : TomlReader::items(*entries)) {
      if (claims.size() == most_claims)
        file.fail_on(entry->source(), fmt::format("the limit is {} claims in a file", most_claims));
      claims.push_back(
          ClaimReader(file, file.table(*entry, "a claim"), functions, terms_read).read());
      if (!ids.insert(claims.back().id).second) {
        file.fail_on(entry->source(),
                     fmt::format("a second claim has the id '{}'", claims.back().id));
      }
    }
  }
  if (claims.empty()) file.fail_on({}, "no claim here; start one with [[claim]]");
  return claims;
}

}  // namespace genbound
