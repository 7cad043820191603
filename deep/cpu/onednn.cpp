#include <oneapi/dnnl/dnnl.hpp>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "deep/cpu/convolution.hpp"
#include "deep/cpu/elements.hpp"
#include "deep/cpu/parallel.hpp"

namespace genbound::deep::cpu {
namespace {

using Description = dnnl::memory::desc;
using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;

const dnnl::engine& engine() {
  static const dnnl::engine one(dnnl::engine::kind::cpu, 0);
  return one;
}

/// With its own scratch memory, a primitive could not run on two threads at once.
dnnl::primitive_attr with_our_scratch() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

template <class Primitive, class... Hint, class... Arguments>
typename Primitive::primitive_desc describe(const std::tuple<Arguments...>& arguments,
                                            const Hint&... hint) {
  const auto make = [&](const auto&... each) -> typename Primitive::primitive_desc {
#if DNNL_VERSION_MAJOR >= 3
    return {engine(), each..., hint..., with_our_scratch()};
#else
    return {typename Primitive::desc(each...), with_our_scratch(), engine(), hint...};
#endif
  };
  return std::apply(make, arguments);
}

/// A primitive, with handles for each slot that may run it.
class Call {
 public:
  Call() = default;
  Call(const dnnl::primitive_desc_base& description, std::vector<int> roles, int slots)
      : primitive_(description.get()), scratch_bytes_(description.scratchpad_desc().get_size()) {
    roles.push_back(DNNL_ARG_SCRATCHPAD);
    slots_.resize(slots);
    for (Slot& slot : slots_) {
      for (const int role : roles) {
        slot.memories.emplace_back(description.query_md(dnnl::query::exec_arg_md, role), engine(),
                                   nullptr);
        slot.arguments.push_back({role, slot.memories.back().get()});
      }
    }
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// The pointers follow the roles, and the last is to the scratch memory.
  void operator()(int slot, std::initializer_list<const void*> pointers) const {
    const Slot& mine = slots_[slot];
    auto memory = mine.memories.begin();
    for (const void* pointer : pointers) (memory++)->set_data_handle(const_cast<void*>(pointer));
    if (dnnl_primitive_execute(primitive_.get(), mine.stream.get(),
                               static_cast<int>(pointers.size()),
                               mine.arguments.data()) != dnnl_success)
      fail<MachineError>("{} failed in a convolution", library_version());
  }

 private:
  struct Slot {
    dnnl::stream stream{engine()};
    std::vector<dnnl::memory> memories;
    std::vector<dnnl_exec_arg_t> arguments;
  };
  dnnl::primitive primitive_;
  std::size_t scratch_bytes_ = 0;
  std::vector<Slot> slots_;
};

Call reorder(const Description& from, const Description& to) {
  return {dnnl::reorder::primitive_desc(engine(), from, engine(), to, with_our_scratch()),
          {DNNL_ARG_FROM, DNNL_ARG_TO},
          1};
}

template <class T>
void add(const T* from, std::size_t size, T* to) {
  vectorised([=] { each(size, [=](std::size_t i) { set(to[i], get(to[i]) + get(from[i])); }); });
}

/// For maps of T.
template <class T>
class Library : public Convolution {
 public:
  Library(const ConvShape& shape, Pass pass) : shape_(shape), pass_(pass) {
    const KernelMode one_thread;
    const dnnl::memory::dims filter{shape.out_channels, shape.in.channels, shape.kernel,
                                    shape.kernel};
    filter_format_ = {filter, type, Tag::any};
    gradient_format_ = {filter, Type::f32, Tag::any};
    needs_.images = images_for(shape, 512, shape.out().height * shape.out().width);
    whole_ = calls_for(needs_.images);
    if (const int rest = shape.in.count % needs_.images; rest > 0) rest_ = calls_for(rest);

    const Description oihw(filter, Type::f32, Tag::oihw);
    if (pass != Pass::filter_only) {
      pack_ = reorder(oihw, filter_format_);
      filter_ = needs_.shared.add<std::byte>(filter_format_.get_size());
    }
    if (pass != Pass::forward) {
      unpack_ = reorder(gradient_format_, oihw);
      needs_.partial_size = gradient_format_.get_size() / sizeof(float);
      gradient_ = needs_.local.add<float>(needs_.partial_size);
      dx_ = needs_.local.add<T>(needs_.images * image_size(shape.in));
    }
    reorder_scratch_ =
        needs_.shared.add<std::byte>(std::max(pack_.scratch_bytes(), unpack_.scratch_bytes()));
    scratch_ = needs_.local.add<std::byte>(
        std::max({whole_.map.scratch_bytes(), whole_.filter.scratch_bytes(),
                  rest_.map.scratch_bytes(), rest_.filter.scratch_bytes()}));
  }

  void pack(const float* filter, std::byte* shared) const override {
    const KernelMode one_thread;
    if (pass_ != Pass::filter_only)
      pack_(0, {filter, filter_.in(shared), reorder_scratch_.in(shared)});
  }

  void forward(const Chunk& chunk, const void* x, void* z) const override {
    calls(chunk).map(chunk.slot, {x, filter_.in(chunk.shared), z, scratch_.in(chunk.local)});
  }

  void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const override {
    std::byte* scratch = scratch_.in(chunk.local);
    float* share = chunk.first ? gradients.partial : gradient_.in(chunk.local);
    calls(chunk).filter(chunk.slot, {x, gradients.dz, share, scratch});
    if (!chunk.first) add(share, needs_.partial_size, gradients.partial);
    if (pass_ == Pass::filter_only) return;
    auto* dx = static_cast<T*>(gradients.dx);
    T* term = gradients.adds_to_dx ? dx_.in(chunk.local) : dx;
    calls(chunk).map(chunk.slot, {gradients.dz, filter_.in(chunk.shared), term, scratch});
    if (gradients.adds_to_dx) add(term, chunk.images * image_size(shape_.in), dx);
  }

  void unpack(float* sum, float* d_filter, std::byte* shared) const override {
    const KernelMode one_thread;
    unpack_(0, {sum, d_filter, reorder_scratch_.in(shared)});
  }

 private:
  static constexpr Type type = std::is_same_v<T, float> ? Type::f32 : Type::bf16;

  struct Calls {
    /// Gives z or dx.
    Call map;
    /// Gives the filter's gradient.
    Call filter;
  };

  const Calls& calls(const Chunk& chunk) const {
    return chunk.images == needs_.images ? whole_ : rest_;
  }

  /// The first use settles the formats of the filter and its gradient, and the next keeps to them.
  Calls calls_for(int images) {
    const auto map = [&](const MapShape& of) {
      return Description({images, of.channels, of.height, of.width}, type, Tag::nhwc);
    };
    const Description x = map(shape_.in);
    const Description z = map(shape_.out());
    const dnnl::memory::dims strides(2, shape_.stride);
    const dnnl::memory::dims padding(2, shape_.kernel / 2);
    const auto with = [&](const Description& filter) {
      return std::tuple(dnnl::algorithm::convolution_direct, x, filter, z, strides, padding,
                        padding);
    };
    const Description any = Description(
        {shape_.out_channels, shape_.in.channels, shape_.kernel, shape_.kernel}, type, Tag::any);
    const auto forward = describe<dnnl::convolution_forward>(
        std::tuple_cat(std::tuple(dnnl::prop_kind::forward_training),
                       with(pass_ == Pass::forward ? filter_format_ : any)));
    Calls made;
    if (pass_ == Pass::forward) {
      filter_format_ = forward.weights_desc();
      made.map = {forward, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}, max_slabs};
      return made;
    }
    const auto filter =
        describe<dnnl::convolution_backward_weights>(with(gradient_format_), forward);
    gradient_format_ = filter.diff_weights_desc();
    made.filter = {filter, {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS}, max_slabs};
    if (pass_ == Pass::filter_only) return made;
    const auto data = describe<dnnl::convolution_backward_data>(with(filter_format_), forward);
    filter_format_ = data.weights_desc();
    made.map = {data, {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC}, max_slabs};
    return made;
  }

  ConvShape shape_;
  Pass pass_;
  Description filter_format_, gradient_format_;
  Calls whole_, rest_;
  Call pack_, unpack_;
  Place<std::byte> filter_, reorder_scratch_, scratch_;
  Place<float> gradient_;
  Place<T> dx_;
};

}  // namespace

bool has_native_bf16() {
#if defined(__x86_64__)
  return instruction_set() == InstructionSet::avx512 && __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

bool has_matrix_unit() {
  const auto wanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_amx);
  return has_native_bf16() &&
         (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

std::string library_version() {
  const dnnl::version_t* version = dnnl::version();
  return fmt::format("oneDNN {}.{}.{}", version->major, version->minor, version->patch);
}

std::unique_ptr<Convolution> library_convolution(const ConvShape& shape, Pass pass,
                                                 Precision precision) {
  try {
    if (precision == Precision::bf16) return std::make_unique<Library<Bfloat16>>(shape, pass);
    return std::make_unique<Library<float>>(shape, pass);
  } catch (const dnnl::error&) {
    return nullptr;
  }
}

}  // namespace genbound::deep::cpu
