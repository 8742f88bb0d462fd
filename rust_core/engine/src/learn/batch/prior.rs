//! A Gaussian prior on each weight, and any bias.

/// By constraint. A weight costs precision × (weight − mean)² / 2 + bias × weight.
#[derive(Clone, Debug, Default)]
pub struct Prior {
    pub means: Vec<f64>,
    /// 1/σ², and 0 for no prior.
    pub precisions: Vec<f64>,
    pub biases: Vec<f64>,
}

impl FromIterator<(f64, f64, f64)> for Prior {
    /// From each constraint's mean, precision and bias.
    fn from_iter<T: IntoIterator<Item = (f64, f64, f64)>>(each: T) -> Self {
        let (means, precisions, biases) = each.into_iter().collect();
        Self { means, precisions, biases }
    }
}

impl Prior {
    /// Whether it makes a weight finite and determined, whatever the data.
    pub fn settles(&self, k: usize) -> bool {
        self.precisions[k] > 0.0 || self.biases[k] > 0.0
    }

    pub fn penalty(&self, weights: &[f64]) -> f64 {
        self.add_slopes(weights, &mut vec![0.0; weights.len()])
    }

    /// Adds the penalty's gradient to `gradient`, and gives the penalty.
    pub fn add_slopes(&self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let settings = self.means.iter().zip(&self.precisions).zip(&self.biases);
        let each = settings.zip(weights).zip(gradient);
        each.fold(0.0, |penalty, ((((mean, precision), bias), weight), slope)| {
            let pull = precision * (weight - mean);
            *slope += pull + bias;
            penalty + (pull * (weight - mean) / 2.0 + bias * weight)
        })
    }
}
