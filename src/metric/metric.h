// The ten distances between rows.
#pragma once

#include <algorithm>
#include <cmath>

namespace hk {

// In the order of `metric_names` in R.
enum class Metric {
  kEuclidean,
  kMaximum,
  kManhattan,
  kCanberra,
  kBinary,
  kMinkowski,
  kCosine,
  kPearson,
  kSpearman,
  kMantegna
};

// For the metrics that are Euclidean at heart: what to report of the straight line between rows.
enum class Form { kNatural, kChord, kSquaredChord };

// x to the power y, rounded as the host rounds it. Any thread may call it.
using Raise = double (*)(double x, double y);

struct Measure {
  Metric metric = Metric::kEuclidean;
  double power = 2;  // of Minkowski's distance
  Form form = Form::kNatural;
  Raise raise = [](double x, double y) { return std::pow(x, y); };

  // Whether rows are compared as unit vectors.
  bool angular() const { return metric >= Metric::kCosine; }
  bool centred() const { return metric >= Metric::kPearson; }
  bool straight() const { return metric == Metric::kEuclidean || angular(); }
  bool squared() const { return form == Form::kSquaredChord; }
  // Whether the distance is 1 - similarity, which is half the squared chord.
  bool complement() const {
    return angular() && metric != Metric::kMantegna && form == Form::kNatural;
  }
  double to_squared_chord(double distance) const {
    return complement() ? 2 * distance : distance * distance;
  }
  double from_squared_chord(double square) const {
    return complement() ? std::min(square / 2, 2.0) : std::sqrt(square);
  }
};

}  // namespace hk
