use ctrnn_core::{Activation, Network, RandomNetworks, Simulation};

use crate::{ACTIVATIONS, distance, equilibria_of, oscillator};

#[test]
fn conjugate_networks_run_alike() {
    let sigmoids = ACTIVATIONS.into_iter().filter(|activation| activation.as_sigmoid().is_some());
    for (from, to) in sigmoids.clone().flat_map(|from| sigmoids.clone().map(move |to| (from, to))) {
        let random =
            RandomNetworks::new(3).inputs(1).gain(0.5..=2.0).weights(-6.0..=6.0).activation(from);
        let network = random.centre_crossing().network(5).unwrap();
        let conjugate = network.conjugate(to).unwrap();
        let end = |network: &Network, scale: f64| {
            let run =
                Simulation::new(5.0).state([scale, -scale, 0.0]).inputs([0.3]).tolerance(1e-11);
            run.run(network).unwrap().state / scale
        };
        assert_eq!(conjugate.network.activation(), to);
        assert!(
            distance(&end(&network, 1.0), &end(&conjugate.network, conjugate.state_scale)) < 1e-7
        );
        assert_eq!(
            equilibria_of(&network).signature(),
            equilibria_of(&conjugate.network).signature()
        );
    }
    assert!(oscillator().conjugate(Activation::SaturatedLinear).is_err());
    assert!(oscillator().conjugate(Activation::Sigmoid { a: 0.0, b: 0.0, c: 1.0 }).is_err());
}

#[test]
fn lesions_change_what_the_others_receive() {
    let (network, state) = (oscillator(), [1.0, 3.0]);
    let rate = |network: &Network| network.derivative(&state, &[]).unwrap();
    let sent = network.output(&state).unwrap()[1];
    assert!(distance(&rate(&network.hold_outputs([(1, sent)]).unwrap()), &rate(&network)) < 1e-14);
    assert_eq!(network.silence([1]), network.cut([(0, 1), (1, 1)]));
    assert_eq!(equilibria_of(&network.cut([(0, 1), (1, 0)]).unwrap()).stable().count(), 1);
    assert!(network.silence([2]).is_err() && network.cut([(0, 2)]).is_err());
    assert!(network.hold_outputs([(0, f64::NAN)]).is_err());
}
