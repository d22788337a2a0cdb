#include "ops/lessons/files/python_peers.h"

#include "core/base/text.h"

namespace voxscope {
namespace {

constexpr auto scipy_function = R"(

def scipy_weights(n, at, width, order, prefilter=True):
    """The weight of each of n inputs at each position, from SciPy's splines."""
    spline = dict(order=order, prefilter=prefilter, mode="nearest")
    if width == 1:
        return np.array([ndimage.map_coordinates(row, [at], **spline) for row in np.eye(n)])
    wide = ndimage.map_coordinates(np.eye(41)[20], [20 + (np.arange(n)[:, None] - at) / width], **spline)
    return wide / wide.sum(0)
)";

// Pillow always widens its kernel to the box, so each sample gets a box of its own. The box is in float32, so
// it stays near 0.
constexpr auto pillow_function = R"(

def pillow_weights(n, at, width, kernel):
    """The weight of each of n inputs at each position, from Pillow's resize."""
    reach = int(3 * width) + 2
    rows = Image.fromarray(np.eye(2 * reach, dtype="float32"))
    weights = np.zeros((n, len(at)))
    for column, position in zip(weights.T, at):
        left = reach + position % 1 - 0.5 - width / 2
        taps = np.ravel(rows.resize((1, 2 * reach), kernel, (left, 0, left + width, 2 * reach))).astype(float)
        inputs = int(position // 1) + np.arange(1 - reach, 1 + reach)
        if width > 1:  # a widened kernel leaves out what lies beyond the edge, and others repeat the edge
            taps *= (inputs >= 0) & (inputs < n)
        np.add.at(column, inputs.clip(0, n - 1), taps / taps.sum())
    return weights
)";

constexpr auto resizing_function = R"(

def resized(x, *weights):
    """Through the weights of x, then of y, then of z."""
    y = x.double()
    for axis, matrix in enumerate(weights, 1):
        y = (y.movedim(-axis, -1) @ torch.tensor(matrix).double()).movedim(-1, -axis)
    return y.to(x.dtype)
)";

constexpr auto turning_function = R"(

def origins(degrees, height, width):
    """Where each pixel of a turned picture comes from, and whether that is inside."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    down, across = np.mgrid[:height, :width] - np.reshape([height - 1, width - 1], (2, 1, 1)) / 2
    ys = sin * across + cos * down + (height - 1) / 2 + 1e-9  # ties go up
    xs = cos * across - sin * down + (width - 1) / 2 + 1e-9
    return ys, xs, (abs(ys - (height - 1) / 2) < height / 2) & (abs(xs - (width - 1) / 2) < width / 2)
)";

bool is_pillows(const Method& method) {
  return method.kernel == &cubic_kernel || method.kernel == &lanczos_kernel;
}

std::string spline_arguments(const Method& method) {
  if (method.kernel == bspline_kernel.basis) return "order=3, prefilter=False";
  return method.kernel != nullptr ? "order=3" : (kernel_of(method).blends() ? "order=1" : "order=0");
}

std::string weights_call(const Method& method, Index inputs, const std::string& positions, double width) {
  if (!is_pillows(method))
    return text("scipy_weights({}, {}, {}, {})", inputs, positions, width, spline_arguments(method));
  return text("pillow_weights({}, {}, {}, Image.{})", inputs, positions, width,
              method.kernel == &cubic_kernel ? "BICUBIC" : "LANCZOS");
}

}  // namespace

std::string peer_definitions(const Exercise& exercise) {
  const bool turns = use_of(exercise).turns;
  const bool at_points = use_of(exercise).at_points;
  const bool pillow = std::ranges::any_of(methods_of(exercise), is_pillows);
  const bool scipy = std::ranges::any_of(methods_of(exercise), [=](const Method& method) {
    return !is_pillows(method) && !needs_labels(method) && (at_points || method.kernel != nullptr);
  });
  if (!pillow && !scipy) return "";
  std::string lines = "import numpy as np\n";
  if (pillow) lines += "from PIL import Image\n";
  if (scipy) lines += "from scipy import ndimage\n";
  if (pillow) lines += pillow_function;
  if (scipy && !turns) lines += scipy_function;
  if (turns) lines += turning_function;
  if (!at_points) lines += resizing_function;
  return lines + '\n';
}

std::string peer_resizing(const Resizing& resizing, int axes, const Method& method) {
  std::string call = "resized(\n    x,\n";
  for (int axis = 0; axis < axes; ++axis) {
    const Sampling sampling = sampling_of(resizing, axis);
    const std::string positions =
        text("{} + {} * np.arange({})", sampling.first, sampling.step, sampling.output_size);
    call +=
        "    " + weights_call(method, sampling.input_size, positions, widening_of(method, sampling)) + ",\n";
  }
  return call + ')';
}

std::string peer_turns(const PictureExercise& exercise, const Method& method) {
  const auto [width, height, depth] = exercise.from;
  std::string lines = text("ys, xs, inside = origins({}, {}, {})\ny = x[0].double().numpy()\n",
                           method.push ? -exercise.degrees : exercise.degrees, height, width);
  std::string turn;
  if (method.push) {
    turn =
        "before, y = y, np.zeros_like(y)\n"
        "    y[:, np.rint(ys[inside]).astype(int), np.rint(xs[inside]).astype(int)] = before[:, inside]";
  } else if (is_pillows(method)) {
    lines += text("down = {}\nacross = {}\n", weights_call(method, height, "ys[inside]", 1),
                  weights_call(method, width, "xs[inside]", 1));
    turn = "y[:, inside] = (down * (y @ across)).sum(1)\n    y[:, ~inside] = 0";
  } else {
    turn = text(
        R"(y = inside * np.array([ndimage.map_coordinates(plane, [ys, xs], {}, mode="nearest") for plane in y]))",
        spline_arguments(method));
  }
  return lines +
         text("for _ in range({}):\n    {}\ny = torch.tensor(y).float()[None]\n", exercise.turns, turn);
}

std::string peer_point(const KernelExercise& exercise, const Method& method) {
  const std::string row = exercise.frequency
                              ? "values.numpy()"
                              : text("np.pad(values.numpy(), {}, {:?})", row_padding,
                                     std::string(std::array{"edge", "reflect", "wrap", "constant"}.at(
                                         std::to_underlying(method.edge))));
  const std::string position = text("np.array([{} + {}])", row_padding, exercise.point);
  return text("row = {}\nprint(torch.tensor(row @ {}).float())\n", row,
              weights_call(method, exercise.length() + 2 * row_padding, position, method.width));
}

}  // namespace voxscope
