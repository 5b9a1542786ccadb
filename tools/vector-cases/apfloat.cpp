// Converts floats with LLVM's APFloat, which knows formats that its IR does not.
// Each line of input is "FROM TO ROUNDING HEX_BITS", and each line of output is the result's bits in hex.

#include <iostream>
#include <map>
#include <string>

#include "llvm/ADT/APFloat.h"

using llvm::APFloat;

int main() {
  const std::map<std::string, const llvm::fltSemantics *> formats = {
      {"f64", &APFloat::IEEEdouble()},         {"f32", &APFloat::IEEEsingle()},
      {"f16", &APFloat::IEEEhalf()},           {"bf16", &APFloat::BFloat()},
      {"fp8", &APFloat::Float8E4M3FN()},       {"bf8", &APFloat::Float8E5M2()},
      {"fp8fnuz", &APFloat::Float8E4M3FNUZ()}, {"bf8fnuz", &APFloat::Float8E5M2FNUZ()},
      {"fp6", &APFloat::Float6E2M3FN()},       {"bf6", &APFloat::Float6E3M2FN()},
      {"fp4", &APFloat::Float4E2M1FN()}};
  const std::map<std::string, llvm::RoundingMode> roundings = {{"nearest", APFloat::rmNearestTiesToEven},
                                                               {"up", APFloat::rmTowardPositive},
                                                               {"down", APFloat::rmTowardNegative},
                                                               {"zero", APFloat::rmTowardZero}};
  std::string from, to, rounding;
  uint64_t bits;
  while (std::cin >> from >> to >> rounding >> std::hex >> bits) {
    const llvm::fltSemantics &source = *formats.at(from);
    APFloat value(source, llvm::APInt(APFloat::getSizeInBits(source), bits));
    bool losesInfo;
    value.convert(*formats.at(to), roundings.at(rounding), &losesInfo);
    std::cout << std::hex << value.bitcastToAPInt().getZExtValue() << std::endl;
  }
}
