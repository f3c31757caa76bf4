// A pytest process that runs bodies: a worker, or one under a profiler.
#include <cugate/error.hpp>

#include "front/python/binding.hpp"
#include "front/roles/role.hpp"
#include "measure/backend/gpu_services.hpp"
#include "support/fork_server.hpp"

namespace cugate::python {
namespace {

std::vector<core::chosen_test> tests_from(const nb::list& cases) {
  std::vector<core::chosen_test> tests;
  for (const auto& one : cases) tests.push_back(test_from(one));
  return tests;
}

class own_process {
 public:
  explicit own_process(const std::optional<std::string>& channel) {
    if (channel) core::orders_of_this_process() = channel_.emplace(*channel).request().orders();
  }

  const core::worker_channel& channel() const { return channel_.value(); }
  core::role& role() const { return *role_; }

  // A suite has tests of both kinds, so the lack of a GPU is left to those that ask for one.
  void begin(const nb::list& cases, const std::string& folder) {
    auto* const gpu = gpu_services() != nullptr && !gpu_services()->unavailable() ? gpu_services() : nullptr;
    tests_.emplace(gpu, core::build_location(folder, folder, folder), core::process_settings());
    tests_->select(tests_from(cases));
    role_ = channel_ ? core::worker_role(*tests_, *channel_) : core::profile_role(*tests_);
    if (role_->begin()) throw error("the GPU cannot be had");
  }

 private:
  std::optional<core::worker_channel> channel_;
  std::optional<core::session> tests_;
  std::unique_ptr<core::role> role_;
};

bool fork_interpreter(core::fork_service& service) {
  PyOS_BeforeFork();
  const bool is_copy = service.fork_copy();
  is_copy ? PyOS_AfterFork_Child() : PyOS_AfterFork_Parent();
  return is_copy;
}

}  // namespace

void bind_roles(nb::module_& module) {
  using text = std::optional<std::string>;
  nb::class_<own_process>(module, "Role")
      .def(nb::init<const text&>(), nb::arg("channel").none())
      .def_prop_ro("is_listing",
                   [](own_process& own) { return own.channel().request().purpose == core::purpose::list; })
      .def_prop_ro("asked", [](own_process& own) { return own.channel().request().cases; })
      .def_prop_ro("shuffle_seed", [](own_process& own) { return own.channel().request().shuffle_seed; })
      .def("list",
           [](own_process& own, const nb::list& cases) {
             std::vector<core::test_case> listed;
             for (auto& chosen : tests_from(cases)) listed.push_back(std::move(chosen.test));
             own.channel().list(listed);
           })
      .def("refuse", [](own_process& own, const std::string& why) { own.channel().end(why); })
      .def("begin", &own_process::begin)
      .def("begin_test", [](own_process& own, const std::string& name) { own.role().begin_test(name); })
      .def(
          "end_test",
          [](own_process& own, const text& failure, const text& skip, bool lacks_gpu, bool spoils) {
            own.role().end_test({failure, skip, lacks_gpu, spoils});
          },
          nb::arg("failure").none(), nb::arg("skip").none(), nb::arg("lacks_gpu"), nb::arg("spoils_process"))
      .def("end", [](own_process& own) { own.role().end(0, std::nullopt); });

  nb::class_<core::fork_service>(module, "ForkService")
      .def(nb::init<const std::string&>())
      .def("next_command", &core::fork_service::next_command)
      .def("fork_copy", &fork_interpreter)
      .def("reply", &core::fork_service::reply);
}

}  // namespace cugate::python
