// The module tallytree.kernels._native: NumPy arrays in and out. It trusts what the arrays hold.
#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <mutex>

#include "mst/forest.h"
#include "points/nearest.h"
#include "points/spatial.h"
#include "schulze/matrix.h"
#include "sparse/pairs.h"

namespace py = pybind11;
using namespace tallytree;

namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style>;

std::mutex card;

// One call has the card and the pinned ring at a time, and other Python threads run meanwhile.
template <class Work>
auto on_card(Work work) {
    py::gil_scoped_release released;
    std::lock_guard<std::mutex> held(card);
    return work();
}

void require_contiguous(const py::array& array, size_t count) {
    if (!(array.flags() & py::array::c_style) || size_t(array.size()) != count)
        throw std::invalid_argument("the array is not contiguous, or has the wrong size");
}

void bind_schulze(py::module_& module) {
    py::class_<DeviceBits>(module, "DeviceBits")
        .def("neighbours", [](const DeviceBits& bits, const Array<uint64_t>& sets) {
            require_contiguous(sets, 2 * bits.pitch / 64);
            Array<uint64_t> found({size_t(2), bits.pitch / 64});
            uint64_t* words = found.mutable_data();
            on_card([&] { neighbours(bits, sets.data(), words); });
            return found;
        });
    py::class_<DeviceMatrix>(module, "DeviceMatrix")
        .def_readonly("size", &DeviceMatrix::size)
        .def_readonly("padded_size", &DeviceMatrix::pitch)
        .def_static(
            "of",
            [](const py::array& counts, int cell_bytes) {
                size_t size = counts.shape(0);
                int host_bytes = counts.itemsize();
                require_contiguous(counts, size * size);
                return on_card([&] { return matrix_of(counts.data(), host_bytes, size, cell_bytes); });
            })
        .def_static("tally",
                    [](const py::tuple& arrays, size_t size, int cell_bytes, bool unranked_last, bool sparse,
                       uint64_t strict_voters, const Advance& advance) {
                        Array<int64_t> offsets(arrays[0]), counts(arrays[3]);
                        Array<int32_t> choices(arrays[1]), places(arrays[2]);
                        Marks marks{offsets.data(), choices.data(), places.data(), counts.data(),
                                    size_t(counts.size())};
                        return on_card([&] {
                            return tally(marks, size, cell_bytes, unranked_last, sparse, strict_voters,
                                         advance);
                        });
                    })
        .def("copy_to",
             [](const DeviceMatrix& matrix, py::array& out) {
                 require_contiguous(out, matrix.size * matrix.size);
                 void* host = out.mutable_data();
                 int host_bytes = out.itemsize();
                 on_card([&] { copy_to(matrix, host, host_bytes); });
             })
        .def("distinct",
             [](const DeviceMatrix& counts, int measure, size_t most) -> py::object {
                 auto keys = on_card([&] { return distinct_keys(counts, Measure(measure), most); });
                 return keys ? py::object(Array<uint64_t>(keys->size(), keys->data())) : py::none();
             })
        .def("links",
             [](const DeviceMatrix& counts, int measure, const Array<uint64_t>& keys,
                const Array<uint32_t>& codes, int cell_bytes) {
                 return on_card([&] {
                     return links_of(counts, Measure(measure), keys.data(), codes.data(), keys.size(),
                                     cell_bytes);
                 });
             })
        .def("close", [](DeviceMatrix& links, int tile_size,
                         const Advance& advance) { on_card([&] { close(links, tile_size, advance); }); })
        .def("at_least",
             [](const DeviceMatrix& links, uint32_t least, py::array& bits) {
                 require_contiguous(bits, links.pitch * links.pitch / 64);
                 auto* words = static_cast<uint64_t*>(bits.mutable_data());
                 on_card([&] { at_least(links, least, words); });
             })
        .def("bits_at_least",
             [](const DeviceMatrix& links, uint32_t least) {
                 return on_card([&] { return bits_at_least(links, least); });
             })
        .def("regroup",
             [](const DeviceMatrix& links, const Array<int32_t>& members, const Array<int32_t>& groups,
                size_t count) {
                 return on_card(
                     [&] { return regroup(links, members.data(), groups.data(), members.size(), count); });
             })
        .def("free", [](DeviceMatrix& matrix) { on_card([&] { matrix.cells = {}; }); });
}

// Calls `fill(source, ...)` on the card with a new array of `count` values for each type, and returns those.
template <class... T, class Source>
std::tuple<Array<T>...> filled(void (*fill)(const Source&, T*...), const Source& source, size_t count) {
    std::tuple<Array<T>...> arrays{Array<T>(count)...};
    auto room = std::apply(
        [&](auto&... each) { return std::tuple(std::cref(source), each.mutable_data()...); }, arrays);
    on_card([&] { std::apply(fill, room); });
    return arrays;
}

void bind_sparse(py::module_& module) {
    module.def("sparse_bytes", &sparse_bytes);
    py::class_<DeviceFit>(module, "DeviceFit")
        .def("linearise", [](DeviceFit& fit) { return on_card([&] { return linearise(fit); }); })
        .def("descend", [](DeviceFit& fit, double keep,
                           double error) { return on_card([&] { return descend(fit, keep, error); }); })
        .def("span", [](DeviceFit& fit) { return on_card([&] { return span(fit); }); })
        .def("move", [](DeviceFit& fit, double share) { on_card([&] { move(fit, share); }); })
        .def("odds",
             [](const DeviceFit& fit) { return std::get<0>(filled(copy_odds, fit, fit.pairs->size)); })
        .def("free", [](DeviceFit& fit) { on_card([&] { fit = {}; }); });
    py::class_<DeviceLinks>(module, "DeviceLinks")
        .def_readonly("size", &DeviceLinks::size)
        .def("to_host", [](const DeviceLinks& links) { return filled(copy_links, links, links.count); })
        .def("counts", [](const DeviceLinks& links) { return filled(link_counts, links, links.size); })
        .def("worst_defeats",
             [](const DeviceLinks& links) { return std::get<0>(filled(worst_defeats, links, links.size)); })
        .def("thin", [](DeviceLinks& links, const Advance& advance) {
            Array<int32_t> stand_ins(links.size);
            int32_t* room = stand_ins.mutable_data();
            on_card([&] { thin(links, room, advance); });
            return stand_ins;
        });
    py::class_<DevicePairs>(module, "DevicePairs")
        .def(py::init([](const Array<int32_t>& winners, const Array<int32_t>& losers, const Array<bool>& tied,
                         const Array<int64_t>& counts, size_t size, const Advance& advance) {
            Battles battles{winners.data(), losers.data(), tied.size() ? tied.data() : nullptr,
                            counts.size() ? counts.data() : nullptr, size_t(winners.size())};
            return on_card([&] { return tally(battles, size, advance); });
        }))
        .def("to_host", [](const DevicePairs& pairs) { return filled(copy_pairs, pairs, pairs.count); })
        .def("vote_counts", [](const DevicePairs& pairs) { return filled(vote_counts, pairs, pairs.size); })
        .def("is_connected",
             [](const DevicePairs& pairs) { return on_card([&] { return is_connected(pairs); }); })
        .def("groups",
             [](const DevicePairs& pairs) { return std::get<0>(filled(groups, pairs, pairs.size)); })
        .def("links",
             [](const DevicePairs& pairs, const std::string& name) {
                 static const std::map<std::string, Strength> strengths{
                     {"winning_votes", Strength::winning_votes},
                     {"margin", Strength::margin},
                     {"winning_then_losing", Strength::winning_then_losing},
                     {"ratio", Strength::ratio}};
                 return on_card([&] { return links_of(pairs, strengths.at(name)); });
             })
        .def(
            "fit",
            [](const DevicePairs& pairs, const Array<double>& odds, bool anchored, double scale, double ridge,
               double most_odds, double least_reach) {
                return on_card([&] {
                    return fit_of(pairs, odds.data(), anchored, scale, {ridge, most_odds, least_reach});
                });
            },
            py::keep_alive<0, 1>())
        .def("free", [](DevicePairs& pairs) { on_card([&] { pairs = {}; }); });
}

void bind_spanning_trees(py::module_& module) {
    module.def("forest_bytes", &forest_bytes);
    module.def("spanning_forest",
               [](const Array<int32_t>& sources, const Array<int32_t>& targets, const py::array& weights,
                  size_t num_vertices, bool maximum, const std::string& name, const Advance& advance) {
                   static const std::map<std::string, Algorithm> algorithms{
                       {"boruvka", Algorithm::boruvka},
                       {"kruskal", Algorithm::kruskal},
                       {"bitonic_kruskal", Algorithm::bitonic_kruskal}};
                   require_contiguous(weights, sources.size());
                   Edges edges{reinterpret_cast<const uint32_t*>(sources.data()),
                               reinterpret_cast<const uint32_t*>(targets.data()),
                               static_cast<const uint64_t*>(weights.data()),
                               size_t(sources.size()),
                               num_vertices,
                               weights.dtype().kind() == 'f',
                               maximum};
                   Array<int64_t> indices(std::min(edges.count, num_vertices));
                   int64_t* room = indices.mutable_data();
                   ForestResult forest =
                       on_card([&] { return spanning_forest(edges, algorithms.at(name), room, advance); });
                   return py::make_tuple(indices[py::slice(0, forest.size, 1)], forest.kernel_seconds);
               });
}

void bind_points(py::module_& module) {
    py::class_<DevicePoints>(module, "DevicePoints")
        .def(py::init([](size_t count, size_t width, int norm, int planes) {
            return on_card([&] { return DevicePoints(count, width, Norm(norm), planes); });
        }))
        .def("fill_rows",
             [](DevicePoints& points, size_t first, const Array<uint64_t>& rows) {
                 on_card([&] { fill_rows(points, first, rows.shape(0), rows.data()); });
             })
        .def("sort_into_cells",
             [](DevicePoints& points, const Array<double>& centres) {
                 Array<int32_t> ids(points.count);
                 int32_t* room = ids.mutable_data();
                 on_card([&] { sort_into_cells(points, centres.data(), centres.shape(0), room); });
                 return ids;
             })
        .def("nearest_outside",
             [](const DevicePoints& points, const Array<int32_t>& asked, const Array<int32_t>& component,
                const Array<double>& cores, const Array<double>& bounds, bool maximum, int wanted) {
                 Array<int32_t> nearest({asked.size(), py::ssize_t(wanted)});
                 Array<double> keys({asked.size(), py::ssize_t(wanted)}), floors(asked.size());
                 Queries queries{asked.data(),
                                 size_t(asked.size()),
                                 component.data(),
                                 cores.data(),
                                 bounds.data(),
                                 size_t(bounds.size()),
                                 maximum,
                                 wanted,
                                 nearest.mutable_data(),
                                 keys.mutable_data(),
                                 floors.mutable_data()};
                 on_card([&] { nearest_outside(points, queries); });
                 return py::make_tuple(nearest, keys, floors);
             });
    module.def("cells_bytes", &cells_bytes);
    module.def("spatial_tree_bytes", &spatial_tree_bytes);
    module.def("spatial_tree",
               [](const py::array& coordinates, bool squared, int min_samples, const Advance& advance) {
                   require_contiguous(coordinates, coordinates.size());
                   SpatialPoints points{coordinates.data(),
                                        size_t(coordinates.itemsize()),
                                        size_t(coordinates.shape(0)),
                                        size_t(coordinates.shape(1)),
                                        squared,
                                        min_samples};
                   Array<int32_t> lower(points.count - 1), higher(points.count - 1);
                   Array<double> lengths(points.count - 1);
                   PointEdges edges{lower.mutable_data(), higher.mutable_data(), lengths.mutable_data()};
                   on_card([&] { spatial_tree(points, edges, advance); });
                   return py::make_tuple(lower, higher, lengths);
               });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            if (thrown) std::rethrow_exception(thrown);
        } catch (const DeviceError& error) {
            py::set_error(py::module_::import("tallytree.errors").attr("BackendError"), error.what());
        }
    });
    module.def("device_name", [] { return on_card(device_name); });
    module.def("free_memory", [] { return on_card(free_memory); });
    bind_schulze(module);
    bind_sparse(module);
    bind_spanning_trees(module);
    bind_points(module);
}
