//! The stored forms of fitted learners. They are the same in all formats.

use super::convert::{Numbers, Stores, stored_enum, stored_struct, stored_wrapper};
use crate::learn::trees::{boosting, forest};
use crate::learn::{calibrate, stack, weak};

stored_struct! {
    Learner for weak::FittedLearner {
        "method" => estimator: Estimator,
        "reading" => link: Link,
    }

    Expansion for weak::ridge::Expansion {
        "kernel" => kernel: RidgeKernel,
        "rows" => rows: Vec<usize>,
        "coefficients" => coefficients: Numbers,
    }

    RidgeKernel for weak::ridge::RidgeKernel {
        "similarity" => similarity: Similarity,
        "bandwidth" => bandwidth: f64,
    }

    Calibration for calibrate::Calibration {
        "log_shares" => log_shares: Vec<Option<f64>>,
        "weights" => weights: [f64; 2],
    }

    Stack for stack::Stack {
        "present" => present: Vec<usize>,
        "medians" => medians: Vec<f64>,
        "rule" => combiner: Combiner,
    }

    Recalibration for stack::recalibrate::Recalibration {
        "ratios" => ratios: LogRatios,
        "calibration" => calibration: Calibration,
    }

    LogRatios for stack::recalibrate::LogRatios {
        "shares" => shares: Vec<f64>,
        "floor" => floor: f64,
    }

    Logistic for stack::Logistic {
        "scales" => scales: Vec<Option<(f64, f64)>>,
        "coefficients" => coefficients: Vec<(f64, Vec<f64>)>,
    }

    Forest for forest::Forest {
        "classes" => classes: usize,
        "trees" => trees: Vec<ForestTree>,
    }

    ForestTree for forest::Tree {
        "nodes" => nodes: Vec<Node>,
        "shares" => shares: Vec<(u32, f32)>,
    }

    Node for forest::Node {
        "feature" => feature: u32,
        "threshold" => threshold: f32,
        "left" => left: u32,
        "first_share" => first_share: u32,
        "shares" => shares: u32,
    }

    Boosted for boosting::Boosted {
        "priors" => priors: Vec<f32>,
        "rounds" => rounds: Vec<Vec<BoostedTree>>,
    }

    BoostedTree for boosting::Tree {
        "splits" => splits: Vec<Branch>,
        "values" => values: Vec<f32>,
    }

    Branch for boosting::Branch {
        "leaf" => leaf: i32,
        "feature" => feature: u32,
        "threshold" => threshold: f32,
    }
}

stored_enum! {
    Estimator for weak::fitted::Estimator {
        "Fknn" => Fknn(k: usize),
        "Kncd" => Kncd(bandwidth: f64, kernel: KncdKernel),
        "Ridge" => Ridge(expansion: Expansion),
        "Boosting" => Boosting(stack: Stack),
    }

    KncdKernel for weak::KncdKernel {
        "gaussian" => Gaussian,
        "uniform" => Uniform,
        "triangular" => Triangular,
        "epanechnikov" => Epanechnikov,
    }

    Similarity for weak::Similarity {
        "Laplacian" => Laplacian,
        "Gaussian" => Gaussian,
    }

    Link for weak::votes::Link {
        "Shares" => Shares,
        "Scores" => Scores(calibration: Calibration),
    }

    Combiner for stack::Combiner {
        "Shares" => Shares(shares: Vec<f64>),
        "Weights" => Weights(weights: Vec<f64>),
        "Sharpened" => Recalibrated(weights: Vec<f64>, recalibration: Recalibration),
        "Logistic" => Logistic(model: Logistic),
        "Forest" => Forest(model: Forest),
        "Boosted" => Boosted(model: Boosted),
    }
}

stored_wrapper! {
    Vec<f64> => stack::inputs::Medians;
}
