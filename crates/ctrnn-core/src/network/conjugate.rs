//! Conversion between the families of sigmoids.

use crate::{Activation, Error, Network, Scalar};

/// A network with another activation, and the same dynamics up to the unit of its state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conjugate<T: Scalar = f64> {
    /// The converted network. It takes the same inputs.
    pub network: Network<T>,
    /// Its state is at all times this multiple of the original's, if it starts so.
    pub state_scale: T,
}

impl<T: Scalar> Network<T> {
    /// The conjugate network with another activation: any two of the form a·σ(cx) + b, which
    /// include the logistic function and tanh, give the same dynamics.
    ///
    /// ```
    /// use ctrnn_core::{Activation, Network};
    ///
    /// let tanh = Network::builder([[8.0]]).drive([-4.0]).build()?.conjugate(Activation::Tanh)?;
    /// assert_eq!(tanh.network, Network::builder([[2.0]]).activation(Activation::Tanh).build()?);
    /// assert_eq!(tanh.state_scale, 0.5);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn conjugate(&self, activation: Activation<T>) -> Result<Conjugate<T>, Error> {
        activation.check()?;
        if activation == self.activation {
            return Ok(Conjugate { network: self.clone(), state_scale: T::one() });
        }
        let family = |activation: Activation<T>| match activation.as_sigmoid() {
            None => Err(Error::Setting("saturated-linear is conjugate to no other activation")),
            Some([a, _, c]) if a.is_zero() || c.is_zero() => Err(Error::Setting(
                "a sigmoid with a = 0 or c = 0 is constant, so has no conjugate",
            )),
            Some(parameters) => Ok(parameters),
        };
        let ([a, b, c], [new_a, new_b, new_c]) = (family(self.activation)?, family(activation)?);
        // Each old output is `height` times the new one, plus `offset`.
        let (scale, height) = (c / new_c, a / new_a);
        let offset = b - height * new_b;
        let drive = (0..self.neurons()).map(|i| {
            scale
                * self.weights.row(i).fold(self.drive[i], |sum, (_, weight)| sum + weight * offset)
        });
        let network = self
            .to_builder()
            .weights(self.weights.map(|_, _, weight| weight * (scale * height)))
            .input_weights(self.input_weights.map(|_, _, weight| weight * scale))
            .bias(self.bias.iter().map(|&bias| bias * scale))
            .drive(drive)
            .activation(activation)
            .build()?;
        Ok(Conjugate { network, state_scale: scale })
    }
}
