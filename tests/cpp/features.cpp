#include "merge/features.hpp"

#include <doctest/doctest.h>

using namespace rgbdseg::merge;

TEST_CASE("a row and a list agree on a feature's column") {
  const auto describe = [](auto& row) {
    row.group("box", "The box");
    row("width", 2, 3, "its width");
    row("open", 0.5f, true, "whether it is open");
  };
  Batch batch;
  Row row(batch, 7);
  FeatureList list;
  describe(row), describe(list);
  CHECK(batch.values[list.find("box.width")][7] == 6);
  CHECK(batch.values[list.find("box.open")][7] == 0.5f);
  CHECK_THROWS_AS(describe(list), std::logic_error);
}

#ifdef RGBDSEG_SANITIZE
TEST_CASE("a row refuses to leave its batch") {
  Batch batch;
  Row row(batch, 0, kWidestLayer - 1);
  row("last", 1, 0, "");
  CHECK_THROWS_AS(row("beyond", 1, 0, ""), std::out_of_range);
}
#endif
