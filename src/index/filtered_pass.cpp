#include "index/filtered_pass.h"

#include <algorithm>
#include <array>

#include "base/sort.h"
#include "index/kd_split.h"
#include "index/shared_lists.h"

namespace hk {
namespace {

// The whole rows of a block stay in the second-level cache while all others go by.
constexpr Index kBlock = 256;
constexpr Index kPanel = ShortPanels::kPanel;
// Every block meets this share of the others before any meets the rest.
constexpr Index kBlocksPerNearBlock = 16;
// A few askers are split into narrower bands, so that all threads have tasks.
constexpr Index kLeastTasks = 8;
constexpr Index kLeastBand = 16;

// Some askers of one block.
struct Band {
  Index top;
  Index bottom;
};

struct Block {
  std::array<double, LowerBounds::kLeading> low;
  std::array<double, LowerBounds::kLeading> high;
  double least_term = kInfinity;
  float most_share = 0;
  Index component = kNone;  // of all its points, if they share one
  // The greatest reach of its points, when they were last looked at.
  std::atomic<float> reach{0};
};

using Reaches = std::array<float, kBlock>;

struct alignas(kCacheLine) Scratch {
  Reaches row_reach;
  Reaches column_reach;
  std::array<PairFilter::Candidate, Offset{kBlock} * kPanel> candidates;
  std::vector<SharedLists::Offer> offers;
};

class FilteredPass {
 public:
  FilteredPass(const PairFilter& filter, const Query& query, const Refinement& refinement,
               Context& context)
      : filter_(filter),
        query_(query),
        refinement_(refinement),
        context_(context),
        leading_(filter.bounds().leading()),
        lists_(filter.size(), query.askers, query.length, query.caps),
        blocks_(ceil_div(filter.size(), kBlock)) {
    context.parallel_each(count_of(blocks_), 30.0 * kBlock, [&](Index block) { describe(block); });
  }

  NeighbourLists run(Share share) {
    // Two threads that held the same askers would queue for their lists.
    Index height = kBlock;
    while (height > kLeastBand && query_.askers < kLeastTasks * height) height /= 2;
    const Index bands = ceil_div(query_.askers, height);
    const double pairs = query_.pairs(filter_.size()) / share.parts;
    std::vector<Scratch> scratches(context_.threads());
    context_.begin_stage("Finding neighbours", pairs);
    // Every band is done with one ring of blocks before any starts on the next.
    const Index rings[] = {0, 1, 2 + count_of(blocks_) / kBlocksPerNearBlock, count_of(blocks_)};
    for (Index ring = 0; ring < 3; ++ring) {
      // Every share does all of the first ring, or it would meet most columns with no radius yet.
      const Share own = ring == 0 ? Share() : share;
      const Index tasks = ceil_div(std::max(0, bands - own.part), own.parts);
      context_.parallel_for(tasks, pairs * filter_.pair_cost(), [&](Index task, int worker) {
        const Index top = (task * own.parts + own.part) * height;
        const Band band{top, std::min(top + height, query_.askers)};
        if (ring == 0) return meet_own(band, scratches[worker]);
        const std::vector<Keyed> others = later_by_distance(top / kBlock);
        for (Index k = rings[ring]; k < std::min(rings[ring + 1], count_of(others)); ++k) {
          meet(band, others[k].item, scratches[worker]);
        }
      });
    }
    return lists_.finish(context_);
  }

 private:
  Index end_of(Index block) const { return std::min(filter_.size(), (block + 1) * kBlock); }

  void describe(Index index) {
    Block& block = blocks_[index];
    block.low.fill(kInfinity);
    block.high.fill(-kInfinity);
    const std::vector<Index>& components = query_.components;
    if (!components.empty()) block.component = components[Offset{index} * kBlock];
    for (Index place = index * kBlock; place < end_of(index); ++place) {
      const Index point = filter_.point(place);
      for (Index k = 0; k < leading_.columns; ++k) {
        block.low[k] = std::min(block.low[k], leading_(point, k));
        block.high[k] = std::max(block.high[k], leading_(point, k));
      }
      block.least_term = std::min(block.least_term, filter_.bounds().leading_term(point));
      block.most_share = std::max(block.most_share, filter_.share(place));
      if (!components.empty() && components[place] != block.component) block.component = kNone;
    }
    Reaches reaches{};
    read_reaches(index, reaches);
  }

  // By the distance to expect between their points, the block itself first. What the axes leave of
  // two points is mostly at right angles, so it counts in full.
  std::vector<Keyed> later_by_distance(Index block) const {
    const Block& a = blocks_[block];
    std::vector<Keyed> others{{-1, block}};
    for (Index other = block + 1; other < count_of(blocks_); ++other) {
      const Block& b = blocks_[other];
      double square = 0;
      for (Index k = 0; k < leading_.columns; ++k) {
        const double own = k + 1 < leading_.columns ? a.low[k] + a.high[k] : 0;
        const double difference = own - (b.low[k] + b.high[k]);
        square += difference * difference;
      }
      others.push_back({square, other});
    }
    std::sort(others.begin(), others.end());
    return others;
  }

  bool can_skip(const Block& a, const Block& b) const {
    if (a.component != kNone && a.component == b.component) return true;
    if (leading_.columns == 0) return false;
    double key = a.least_term + b.least_term;
    for (Index k = 0; k < leading_.columns; ++k) {
      const double apart = std::max({a.low[k] - b.high[k], b.low[k] - a.high[k], 0.0});
      key += apart * apart;
    }
    return key > std::max<float>(a.reach, b.reach) * (a.most_share + b.most_share);
  }

  void read_reaches(Index block, Reaches& out) {
    out.fill(filter_.reach(-kInfinity));
    for (Index place = block * kBlock; place < std::min(end_of(block), query_.askers); ++place) {
      out[place % kBlock] = filter_.reach(lists_.radius(place));
    }
    blocks_[block].reach = *std::max_element(out.begin(), out.end());
  }

  // Panel by panel, outwards from the diagonal.
  void meet_own(Band band, Scratch& scratch) {
    const Index block = band.top / kBlock;
    for (Index shift = 0; band.top + shift < end_of(block); shift += kPanel) {
      read_reaches(block, scratch.row_reach);
      for (Index top = band.top; top < band.bottom && top + shift < end_of(block); top += kPanel) {
        meet_panel({top, std::min(top + kPanel, band.bottom)}, top + shift, scratch.row_reach,
                   scratch);
      }
    }
    context_.advance(pair_count(end_of(block) - band.top) -
                     pair_count(end_of(block) - band.bottom));
  }

  void meet(Band band, Index other, Scratch& scratch) {
    const Index block = band.top / kBlock;
    context_.advance(Offset{band.bottom - band.top} * (end_of(other) - other * kBlock));
    if (can_skip(blocks_[block], blocks_[other])) return;
    read_reaches(block, scratch.row_reach);
    read_reaches(other, scratch.column_reach);
    for (Index first = other * kBlock; first < end_of(other); first += kPanel) {
      meet_panel(band, first, scratch.column_reach, scratch);
    }
    context_.checkpoint();
  }

  void meet_panel(Band band, Index first, const Reaches& column_reach, Scratch& scratch) {
    PairFilter::Candidate* found = scratch.candidates.data();
    const auto unwanted = [&](const PairFilter::Candidate& pair) {
      const std::vector<Index>& components = query_.components;
      return pair.column <= pair.row ||
             (!components.empty() && components[pair.row] == components[pair.column]);
    };
    Index count = filter_.first_tier(band.top, band.bottom, &scratch.row_reach[band.top % kBlock],
                                     first, first + kPanel, &column_reach[first % kBlock], found);
    if (count == 0) return;
    count = static_cast<Index>(std::remove_if(found, found + count, unwanted) - found);
    filter_.last_tier({found, count});
    for (Index i = 0; i < count; ++i) consider(found[i], scratch);
    deliver(band.top / kBlock * kBlock, scratch);
    // A panel of long rows can take milliseconds.
    if (count > kPanel * kPanel / 2) context_.checkpoint();
  }

  void consider(const PairFilter::Candidate& pair, Scratch& scratch) {
    const Index a = pair.row;
    const Index b = pair.column;
    const double radius_a = lists_.radius(a);
    const double radius_b = lists_.radius(b);
    double value = filter_.bound(pair);
    if (value > std::max(radius_a, radius_b)) return;
    if (refinement_.always || filter_.is_loose(pair))
      value = refinement_.value(filter_.point(a), filter_.point(b), std::max(radius_a, radius_b));
    if (value <= radius_a) scratch.offers.push_back({a, b, value});
    if (value <= radius_b) scratch.offers.push_back({b, a, value});
    // A refinement is dear, so it is to tighten the radius at once.
    if (refinement_.always && !scratch.offers.empty()) deliver(a / kBlock * kBlock, scratch);
  }

  void deliver(Index top, Scratch& scratch) {
    lists_.deliver(scratch.offers);
    for (const SharedLists::Offer& offer : scratch.offers) {
      if (offer.object >= top + kBlock) continue;
      scratch.row_reach[offer.object - top] = filter_.reach(lists_.radius(offer.object));
    }
    scratch.offers.clear();
  }

  const PairFilter& filter_;
  const Query& query_;
  const Refinement& refinement_;
  Context& context_;
  MatrixView leading_;
  SharedLists lists_;
  std::vector<Block> blocks_;
};

}  // namespace

void order_for_filter(const LowerBounds& bounds, Span<Index> points, Context& context) {
  const MatrixView leading = bounds.leading();
  const Index n = count_of(points);
  const Index p = leading.columns;
  if (p == 0 || n <= kPanel) return;
  const std::vector<Index> given(points.begin(), points.end());
  const Buffer<double> copy(Offset{n} * p);
  context.parallel_each(n, 20, [&](Index i) {
    for (Index k = 0; k < p; ++k) copy[Offset{i} * p + k] = leading(given[i], k);
  });
  const Array<Index> order = kd_order({copy.data(), n, p, p, 1}, kPanel, 2, context);
  // A block meets only later ones. Hubs lie nearest to the axes, and go last so that all meet them
  // early.
  std::vector<Keyed> blocks(n / kBlock);
  for (Index block = 0; block < count_of(blocks); ++block) {
    blocks[block].item = block;
    for (Index i = block * kBlock; i < (block + 1) * kBlock; ++i) {
      blocks[block].key -= leading(given[order[i]], p - 1);
    }
  }
  std::sort(blocks.begin(), blocks.end());
  for (Index i = 0; i < n; ++i) {
    const Index block = i / kBlock < count_of(blocks) ? blocks[i / kBlock].item : i / kBlock;
    points[i] = given[order[block * kBlock + i % kBlock]];
  }
}

NeighbourLists filtered_pass(const PairFilter& filter, const Query& query,
                             const Refinement& refinement, Share share, Context& context) {
  return FilteredPass(filter, query, refinement, context).run(share);
}

}  // namespace hk
