//! Faults that users of other optimisers have met.

use devo::{De, Error, Lshade, Method, Search, Stop};
use ndarray::array;

use crate::{methods, refusal, sphere};

#[test]
fn nan_ranks_last_and_all_nan_is_a_failure() {
    for method in methods() {
        let search = || Search::new([(-5.0, 5.0); 2]).method(method).evaluations(6000);
        let cost = |x: &[f64]| if x[0] < 0.0 { f64::NAN } else { sphere(&[x[0] - 1.0, x[1]]) };
        let best = search().minimise(cost).unwrap().best;
        assert!((best[0] - 1.0).hypot(best[1]) < 1e-6, "{method:?}: {best:?}");
        for never in [f64::NAN, -f64::NAN, f64::INFINITY] {
            assert!(matches!(search().minimise(|_| never), Err(Error::NoFiniteCost { .. })));
            assert!(matches!(
                search().noisy().minimise(|_| never),
                Err(Error::NoFiniteCost { .. })
            ));
        }
    }
}

#[test]
fn infinite_costs_leave_the_statistics_defined() {
    for method in methods() {
        let mut mixed = 0;
        let search = Search::new([(-2.0, 2.0); 3]).method(method).evaluations(9000);
        let search = search.observer(|progress| {
            let finite = progress.costs.iter().any(|cost| cost.is_finite());
            assert_eq!(progress.mean().is_some(), finite);
            assert!(progress.mean().is_none_or(f64::is_finite) && !progress.cost.is_nan());
            mixed += usize::from(finite && progress.costs.contains(&f64::INFINITY));
        });
        let cost = |x: &[f64]| if sphere(x) > 1.0 { f64::INFINITY } else { sphere(x) };
        assert!(search.minimise(cost).unwrap().cost < 1e-10, "{method:?}");
        assert!(mixed > 0);
    }
}

#[test]
fn the_offset_and_unit_of_the_cost_do_not_end_a_search_early() {
    let tolerant = Lshade { tolerance: 1e-7, ..Lshade::default() };
    for method in methods().into_iter().chain([tolerant.into()]) {
        for (scale, offset) in [(1.0, 0.0), (1.0, -1000.0), (1.0, 1e6), (1e-9, 0.0), (1e300, 0.0)] {
            let search = Search::new([(-5.0, 5.0); 4]).method(method).evaluations(20_000);
            let outcome = search.minimise(|x| scale * sphere(x) + offset).unwrap();
            // 1e6 + x² rounds to 1e6 within 1e-5 of the optimum.
            assert!(sphere(&outcome.best).sqrt() < 1e-4, "{method:?} {scale} {offset}");
        }
    }
}

#[test]
fn fixed_coordinates_stay_exact() {
    for method in methods() {
        let bounds = [(0.1, 0.1), (-1.0, 1.0), (-0.7, -0.7), (-1.0, 1.0)];
        for search in
            [Search::new(bounds), Search::new(bounds).unbounded(), Search::new(bounds).noisy()]
        {
            let cost = |x: &[f64]| {
                assert_eq!([x[0], x[2]], [0.1, -0.7]);
                sphere(x)
            };
            let outcome = search.method(method).evaluations(6000).minimise(cost).unwrap();
            assert!(outcome.best[1].hypot(outcome.best[3]) < 1e-5, "{method:?}");
        }
        let point = Search::new([(0.1, 0.1), (3.0, 3.0)]).method(method).minimise(sphere).unwrap();
        assert_eq!(
            (point.best, point.evaluations, point.stop),
            (vec![0.1, 3.0], 1, Stop::Collapsed)
        );
    }
}

#[test]
fn a_slope_in_one_dimension_ends_at_the_bound() {
    for method in methods() {
        let outcome = Search::new([(2.0, 3.0)]).method(method).minimise(|x| x[0]).unwrap();
        assert!((2.0..2.0 + 1e-14).contains(&outcome.cost), "{method:?}: {}", outcome.cost);
    }
    assert_eq!(devo::minimise(|x| x[0], [(2.0, 3.0)], 200).unwrap().best, [2.0]);
}

#[test]
fn bad_bounds_are_refused_by_coordinate() {
    let message = refusal(Search::new([(0.0, 1.0), (3.0, 2.0)]));
    assert_eq!(message, "coordinate 1 has the range 3.0 to 2.0, which must have its low end first");
    for range in [(f64::NAN, 1.0), (0.0, f64::INFINITY), (f64::MIN, f64::MAX)] {
        assert!(refusal(Search::new([range])).contains("must be finite"));
    }
    assert!(refusal(Search::new([(0.0, 2.0)]).limits([(0.0, 1.0)])).contains("within its limits"));
    assert!(refusal(Search::new([])).contains("coordinates is 0"));
}

#[test]
fn an_optimum_in_a_corner_brings_no_call_outside_the_box() {
    for method in methods() {
        let cost = |x: &[f64]| {
            assert!(x.iter().all(|x| (0.1..=0.3).contains(x)), "{method:?}: {x:?}");
            x[0] - x[1] + x[2] - x[3] + 0.4
        };
        let outcome = Search::new([(0.1, 0.3); 4]).method(method).minimise(cost).unwrap();
        assert!(outcome.cost < 1e-9, "{method:?}: {}", outcome.cost);
    }
}

#[test]
fn a_latin_hypercube_has_one_member_a_stratum() {
    let population = Some(1015);
    let de: Method = De { population, ..De::default() }.into();
    for method in [de, Lshade { population, ..Lshade::default() }.into()] {
        let mut optimiser = Search::new([(0.0, 1015.0); 29]).method(method).optimiser().unwrap();
        let members = optimiser.ask().unwrap();
        assert_eq!(members.dim(), (1015, 29));
        let mut orders = std::collections::HashSet::new();
        for column in members.columns() {
            let mut strata: Vec<_> = column.iter().map(|&x| x as usize).collect();
            assert!(orders.insert(strata.clone()));
            strata.sort_unstable();
            assert!(strata.into_iter().eq(0..1015));
        }
    }
}

#[test]
fn a_bad_starting_member_is_named() {
    for bad in [1.5, f64::NAN] {
        let start = array![[0.0, 0.0, 0.0], [0.0, 0.0, bad]];
        let message = refusal(Search::new([(-1.0, 1.0); 3]).start(start.view()));
        assert!(message.starts_with(&format!("starting member 1 has {bad} at coordinate 2")));
    }
    let short = Search::new([(-1.0, 1.0); 3]).start(array![[0.0]].view());
    assert_eq!(refusal(short), "the length of a starting member is 1, but must be 3");
}
