#include <cugate/sweep.hpp>

namespace {

std::vector<std::string> names_of(const std::vector<cugate::axis>& axes) {
  std::vector<std::string> names;
  for (const auto& point : cugate::sweep(axes)) names.push_back(point.name());
  return names;
}

using names = std::vector<std::string>;

TEST(Sweep, NamesItsPointsByTheirValues) {
  EXPECT_EQ(names_of({cugate::range("bytes", 1024, 20 << 20, 128)}),
            (names{"bytes_1KiB", "bytes_128KiB", "bytes_16MiB"}));
  EXPECT_EQ(names_of({cugate::powers_of_two("n", 2, 6, 4), cugate::strings("memory", {"zero-copy", "pinned"})}),
            (names{"n_4_memory_zero_copy", "n_4_memory_pinned", "n_64_memory_zero_copy", "n_64_memory_pinned"}));
  EXPECT_EQ(names_of({cugate::reals("load", {0.5, -0.5})}), (names{"load_0p5", "load_minus0p5"}));
}

TEST(Sweep, RangeEndsBeforeItOverflows) { EXPECT_EQ(cugate::range("n", 1, INT64_MAX).values.size(), 63U); }

TEST(Sweep, RefusesWhatCouldMixUpBaselines) {
  EXPECT_THROW(names_of({cugate::integers("n", {1, 1})}), cugate::error);
  EXPECT_THROW(names_of({cugate::integers("n", {1}), cugate::integers("n", {2})}), cugate::error);
  EXPECT_THROW(names_of({cugate::integers("n", {})}), cugate::error);
  EXPECT_THROW(cugate::range("n", 0, 8), cugate::error);
  EXPECT_THROW(cugate::range("n", 1, 8, 1), cugate::error);
}

TEST(Sweep, ValuesThatDifferOnlyInSignsGetNamesOfTheirOwnInAnyOrder) {
  const auto forward = names_of({cugate::strings("s", {"a b", "a-b", "c"})});
  EXPECT_NE(forward[0], forward[1]);
  EXPECT_EQ(names_of({cugate::strings("s", {"c", "a-b", "a b"})}), (names{"s_c", forward[1], forward[0]}));
  EXPECT_NE((cugate::type_name::GetName<std::integral_constant<int, 12>>(0)),
            (cugate::type_name::GetName<std::integral_constant<int, -12>>(1)));
}

TEST(Sweep, PointKnowsItsAxesByNameAndKind) {
  const auto point = cugate::sweep({cugate::integers("n", {3}), cugate::reals("load", {2})}).at(0);
  EXPECT_EQ(point.integer("n"), 3);
  EXPECT_EQ(point.real("load"), 2);
  EXPECT_THROW(point.string("n"), cugate::error);
  EXPECT_THROW(point.integer("m"), cugate::error);
}

TEST(Sweep, TypeAxisVisitsTheChosenType) {
  using keys = cugate::types<char, unsigned long>;
  std::vector<std::size_t> sizes;
  for (const auto& point : cugate::sweep({keys::axis("key")})) {
    keys::visit(point, "key", [&](auto tag) { sizes.push_back(sizeof(typename decltype(tag)::type)); });
    EXPECT_THROW(cugate::types<float>::visit(point, "key", [](auto) {}), cugate::error);
  }
  EXPECT_EQ(sizes, (std::vector{sizeof(char), sizeof(unsigned long)}));
  EXPECT_EQ(cugate::type_name::GetName<unsigned*>(0), "unsigned_int_ptr");
}

}  // namespace
