// The helper instructions of floating-point division and of trigonometric range reduction.
#pragma once

#include "sim/exec/lanewise.h"

namespace riptide::sim {

/// Implements v_div_scale: scales `value`, which is `denominator` or `numerator`, so that no intermediate result of
/// the Newton-Raphson iteration is denormal. The flag is set if only one of the two operands is scaled.
ResultWithFlag<float> scaleForDivision(float value, float denominator, float numerator);
ResultWithFlag<double> scaleForDivision(double value, double denominator, double numerator);

/// Implements v_div_fmas: returns `a * b + c`, rounded once. If `isScaled`, the scaling is undone before rounding.
float computeUnscaledFma(float a, float b, float c, bool isScaled);
double computeUnscaledFma(double a, double b, double c, bool isScaled);

/// Implements v_div_fixup: returns `quotient`, or the IEEE 754 result if an operand is zero, infinite or NaN.
double fixUpQuotient(double quotient, double denominator, double numerator);

/// Implements v_trig_preop_f64: returns 53 bits of 2/pi, at a bit offset given by `segment` and the exponent of
/// `angle`.
double getTwoOverPiSegment(double angle, unsigned segment);

}  // namespace riptide::sim
