//! The stored forms of fitted semi-metrics.

use super::convert::{Stores, stored_enum, stored_struct, stored_wrapper};
use crate::metric::encode::patterns::{self, convolutions, dictionary, shapelets};
use crate::metric::{encode, index, kernel, packed, view};

/// One number for each of a bank's sixteen patterns.
type Sixteen = [f32; 16];

stored_struct! {
    Embedding for index::Embedding {
        "derivative" => derivative: Option<usize>,
        "view" => view: View,
        "scales" => scales: ViewScales,
        "encoder" => encoder: Encoder,
        "standardiser" => standardiser: Option<Vec<(f64, f64)>>,
    }

    View for view::View {
        "channels" => channels: Vec<String>,
        "section" => section: Option<[f64; 2]>,
        "transforms" => transforms: Vec<Transform>,
        "max_steps" => max_steps: Option<usize>,
    }

    ViewScales for view::ViewScales {
        "channels" => channels: Option<Vec<(f64, f64)>>,
        "horizon" => horizon: Option<f64>,
    }

    Projection for encode::projection::Projection {
        "mean" => mean: Vec<f64>,
        "components" => components: Vec<(Vec<f64>, Vec<f64>)>,
    }

    Convolutions for convolutions::Convolutions {
        "centres" => centres: Vec<f64>,
        "filters" => filters: Vec<Filter>,
    }

    Filter for convolutions::Filter {
        "heavy_taps" => heavy_taps: [usize; 3],
        "dilation" => dilation: usize,
        "channels" => channels: Vec<usize>,
        "stays_inside" => stays_inside: bool,
        "thresholds" => thresholds: Vec<f32>,
    }

    Shapelets for shapelets::Shapelets {
        "units" => units: Vec<(f64, f64)>,
        "banks" => banks: Vec<ShapeletBank>,
    }

    ShapeletBank for shapelets::Bank {
        "windowing" => windowing: Windowing,
        "channels" => channels: Vec<(usize, [Sixteen; 11])>,
    }

    Windowing for shapelets::Windowing {
        "taps" => taps: usize,
        "dilation" => dilation: usize,
        "normalises" => normalises: bool,
    }

    Dictionary for dictionary::Dictionary {
        "units" => units: Vec<(f64, f64)>,
        "banks" => banks: Vec<DictionaryBank>,
    }

    DictionaryBank for dictionary::Bank {
        "dilation" => dilation: usize,
        "mix" => mix: Vec<Sixteen>,
        "filters" => filters: [[Sixteen; 9]; 8],
    }

    Scale for packed::Scale {
        "centre" => centre: Vec<f64>,
        "unit" => unit: f64,
    }
}

stored_enum! {
    Transform for view::Transform {
        "z_normalise" => ZNormalise,
        "standardise" => Standardise,
        "arc_length" => ArcLength,
        "within_participant" => WithinParticipant,
        "participant_centred" => ParticipantCentred,
        "clock_time" => ClockTime,
    }

    Encoder for encode::Encoder {
        "Curve" => Curve,
        "SquareRootVelocity" => SquareRootVelocity,
        "PerChannel" => PerChannel(statistic: Statistic),
        "Composition" => Composition(partition: Partition),
        "Symbols" => Symbols(partition: Partition),
        "Projection" => Projection(projection: Projection),
        "Quantiles" => Quantiles,
        "Convolutions" => Convolutions(patterns: Convolutions),
        "Shapelets" => Shapelets(patterns: Shapelets),
        "Dictionary" => Dictionary(patterns: Dictionary),
        "Measures" => Measures(names: Vec<String>, medians: Vec<f64>),
    }

    Statistic for encode::Statistic {
        "Mean" => Mean,
        "Max" => Max,
        "Min" => Min,
        "Range" => Range,
    }

    Partition for encode::areas::Partition {
        "Cuts" => Cuts(cuts: Vec<(usize, Vec<f64>)>),
        "Rectangles" => Rectangles(sides: Vec<Vec<(usize, [f64; 2])>>),
    }

    Kernel for kernel::Kernel {
        "Minkowski" => Minkowski(power: f64),
        "Correlation" => Correlation,
        "Dtw" => Dtw { "window" => window: Option<f64> },
        "Adtw" => Adtw { "window" => window: Option<f64>, "penalty" => penalty: f64 },
        "Msm" => Msm { "window" => window: Option<f64>, "penalty" => penalty: f64 },
        "Twe" => Twe {
            "window" => window: Option<f64>, "penalty" => penalty: f64, "stiffness" => stiffness: f64
        },
        "Srv" => Srv,
        "Frechet" => Frechet,
        "DiscreteFrechet" => DiscreteFrechet,
        "Hausdorff" => Hausdorff,
        "Levenshtein" => Levenshtein,
        "Hamming" => Hamming,
    }
}

stored_wrapper! {
    Vec<(f64, f64)> => encode::Standardiser;
    Vec<(f64, f64)> => patterns::ChannelScales;
}
