// Repeats recent calls of moving functions, on arrays so short that Python takes half the time.
//
// A call with the arguments of a remembered one, and an array of the same class, type and shape,
// gets that one's kernel. Every other call goes to Python, which has all the checks and rules.
#pragma once

#include <array>
#include <memory>

#include "module/windows.hpp"

namespace ordstat {

// What a call asks of its array: a statistic, a window, a `min_count` and an axis.
template <class Object>
using Asked = std::array<Object, 4>;

class RecentCall {
 public:
  // `out` is an array of its answers, and `empty(shape, dtype)` makes another.
  RecentCall(const Asked<nb::handle>& asked, nb::handle values, nb::handle kernel, nb::handle empty,
             nb::handle out)
      : kernel_(nb::cast<const WindowKernel&>(kernel)),
        held_kernel_(nb::borrow(kernel)),
        class_(nb::borrow(values.type())),
        dtype_(dtype_of(values)),
        empty_(nb::borrow(empty)),
        out_shape_(out.attr("shape")),
        out_dtype_(dtype_of(out)) {
    std::ranges::transform(asked, asked_.begin(), [](nb::handle it) { return nb::borrow(it); });
    const HeldLines held(values, kernel_.item_size());
    shape_.assign(held.shape().begin(), held.shape().end());
  }

  static nb::object dtype_of(nb::handle array) {
    static const nb::handle name = PyUnicode_InternFromString("dtype");
    return nb::getattr(array, name);
  }

  bool asks(const Asked<nb::handle>& asked, nb::handle values) const {
    return class_.is(values.type()) && std::ranges::equal(asked_, asked, is_same);
  }
  bool takes(nb::handle dtype) const { return dtype_.is(dtype); }
  bool takes(const HeldLines& values) const { return std::ranges::equal(shape_, values.shape()); }
  size_t item_size() const { return kernel_.item_size(); }

  nb::object answer(const HeldLines& values) const {
    nb::object out = empty_(out_shape_, out_dtype_);
    kernel_.answer(values, nb::none(), nullptr, out, nb::none(), 0, kernel_.blocks());
    return out;
  }

 private:
  // Not Python's equality, by which 1.0 and True would pass for 1.
  static bool is_same(nb::handle a, nb::handle b) {
    return a.is(b) || (PyLong_CheckExact(a.ptr()) && PyLong_CheckExact(b.ptr()) && a.equal(b));
  }

  const WindowKernel& kernel_;
  nb::object held_kernel_, class_, dtype_, empty_, out_shape_, out_dtype_;
  Asked<nb::object> asked_;
  std::vector<Py_ssize_t> shape_;
};

// The GIL guards it. Whatever can run Python, and so let another thread in, holds its call.
class RecentCalls {
 public:
  static RecentCalls& all() {
    static RecentCalls& calls = *new RecentCalls;  // a destructor would run after Python's end
    return calls;
  }

  // The answers, or nothing if no call is like this one.
  nb::object repeat(const Asked<nb::handle>& asked, nb::handle values) const {
    nb::object dtype;
    std::optional<HeldLines> held;
    for (size_t age = 0; age < most; ++age) {
      const auto& slot = calls_[(newest_ - age) % most];
      if (!slot || !slot->asks(asked, values)) continue;
      const std::shared_ptr<const RecentCall> call = slot;
      if (!dtype.is_valid()) dtype = RecentCall::dtype_of(values);
      if (!call->takes(dtype)) continue;
      if (!held) held.emplace(values, call->item_size());
      if (call->takes(*held)) return call->answer(*held);
    }
    return {};
  }

  void add(std::shared_ptr<const RecentCall> call) { calls_[++newest_ % most].swap(call); }
  void clear() { Calls().swap(calls_); }

 private:
  static constexpr size_t most = 16;
  using Calls = std::array<std::shared_ptr<const RecentCall>, most>;

  Calls calls_;
  size_t newest_ = 0;
};

inline void bind_recent_calls(nb::module_& module) {
  using Given = nb::handle;
  const auto repeat = [](Given otherwise, Given statistic, Given values, Given window,
                         Given min_count, Given axis) {
    nb::object out = RecentCalls::all().repeat({statistic, window, min_count, axis}, values);
    return out.is_valid() ? out : otherwise(statistic, values, window, min_count, axis);
  };
  const auto remember = [](Given statistic, Given values, Given window, Given min_count, Given axis,
                           Given kernel, Given empty, Given out) {
    RecentCalls::all().add(std::make_shared<const RecentCall>(
        Asked<Given>{statistic, window, min_count, axis}, values, kernel, empty, out));
  };
  const auto some = nb::arg();
  const auto any = nb::arg().none();
  module.def("repeat", repeat, some, some, any, any, any, any)
      .def("remember", remember, some, some, some, any, some, some, some, some)
      .def("forget", [] { RecentCalls::all().clear(); });
}

}  // namespace ordstat
