//! Areas of interest from the rectangles that were recorded with the trials.

use itertools::Itertools;

use super::Preparation;
use super::part::Part;
use crate::Result;
use crate::error::require;
use crate::metric::Areas;
use crate::numeric::stats::median;

/// The areas of interest, if there are any but the default cuts.
pub fn resolve(settings: &Preparation, training: &Part) -> Result<Option<Areas>> {
    let areas = given_or_recorded(settings, training)?;
    let check = |areas: &Areas| areas.resolve(&training.schema.channels).map(drop);
    areas.iter().try_for_each(check).map_err(|error| error.key("areas"))?;
    Ok(areas)
}

/// Recorded areas stand where they typically were, in prepared coordinates.
fn given_or_recorded(settings: &Preparation, training: &Part) -> Result<Option<Areas>> {
    let is_asked_for = matches!(settings.areas, Some(Areas::Recorded(_)));
    let is_default =
        settings.areas.is_none() && training.schema.has_default_areas && settings.mirror.is_empty();
    if !is_asked_for && !is_default {
        return Ok(settings.areas.clone());
    }
    let by_name = training
        .trials
        .iter()
        .flat_map(|trial| &trial.rectangles)
        .map(|(name, edges)| (name.clone(), *edges))
        .into_group_map();
    require(!by_name.is_empty() || is_default, "areas", "the data has no rectangles")?;
    let typical = |all: Vec<[[f64; 2]; 2]>| {
        let side = |axis: usize| {
            [0, 1].map(|end| median(all.iter().map(|edges| edges[axis][end])).unwrap_or(0.0))
        };
        [("x".to_owned(), side(0)), ("y".to_owned(), side(1))].into()
    };
    Ok((!by_name.is_empty()).then(|| {
        Areas::Rectangles(by_name.into_iter().map(|(name, all)| (name, typical(all))).collect())
    }))
}
