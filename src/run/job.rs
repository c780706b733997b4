//! One dataset, read and checked, with its models and folds.

use itertools::Itertools;

use crate::Result;
use crate::dataset::{Dataset, DatasetSettings, Exclusion, Labels, Needs};
use crate::evaluate::{
    Comparisons, Design, Experiment, FoldSettings, Permutations, Protocol, SELECTED, Study, Tasks,
};
use crate::model::SavedModel;
use crate::report::survey::describe_agreement;
use crate::report::{Findings, PermutationTest};
use crate::spec::Plan;
use crate::work::Work;

pub(crate) struct Job<'a> {
    pub settings: &'a DatasetSettings,
    pub protocol: Protocol,
    pub dataset: Dataset,
    pub experiment: Experiment,
    pub labels: Labels,
    pub folds: FoldSettings,
    pub design: Design,
    pub permutations: usize,
}

/// What a job's folds are for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Scoring the models, which takes outer folds.
    Score,
    /// Fitting one to keep, which takes none.
    Train,
}

/// Reads one of the plan's datasets, and tells what was mended or left out.
pub fn load_dataset(plan: &Plan, index: usize, needs: Needs, work: &Work) -> Result<Dataset> {
    let settings = &plan.spec().datasets[index];
    let dataset =
        work.context.timed("read", || Dataset::load(settings, plan.folder(), needs, work));
    let dataset = dataset.map_err(|error| plan.blame(index, error))?;
    let title = settings.title();
    let trials = dataset.rows.len();
    work.progress.note(&format!("{title}: {trials} trials, {} excluded", dataset.exclusions.len()));
    changes(&dataset).iter().for_each(|change| work.progress.note(&format!("  {change}")));
    Ok(dataset)
}

/// The counts of exclusions by reason and of repairs, and a survey's raters.
pub fn changes(dataset: &Dataset) -> Vec<String> {
    let survey = dataset.survey.iter();
    let corrections =
        survey.clone().flat_map(|data| data.survey.validation.corrections.described());
    let agreement = survey.filter_map(|data| data.agreement).map(describe_agreement);
    let copies = (dataset.copies(), "copies of other trials, each held out with its original");
    count_changes(
        &dataset.exclusions,
        corrections.chain(dataset.repairs.described()).chain([copies]),
    )
    .into_iter()
    .chain(agreement)
    .collect()
}

/// A line for each reason to exclude, and for each kind of repair that was made.
pub fn count_changes(
    exclusions: &[Exclusion],
    repairs: impl IntoIterator<Item = (usize, &'static str)>,
) -> Vec<String> {
    let reasons = exclusions
        .iter()
        .map(|exclusion| exclusion.reason.split([':', '(']).next().unwrap_or("").trim());
    let excluded = reasons
        .sorted()
        .dedup_with_count()
        .map(|(count, reason)| format!("{count} excluded: {reason}"));
    let repairs = repairs.into_iter().filter(|(count, _)| *count > 0);
    excluded.chain(repairs.map(|(count, what)| format!("{count} {what}"))).collect()
}

impl<'a> Job<'a> {
    pub fn load_all(plan: &'a Plan, work: &Work) -> Result<Vec<Self>> {
        (0..plan.spec().datasets.len())
            .map(|index| Self::load(plan, index, Purpose::Score, work))
            .collect()
    }

    pub fn load(plan: &'a Plan, index: usize, purpose: Purpose, work: &Work) -> Result<Self> {
        let fold_column = plan.spec().folds.column.as_deref().filter(|_| {
            purpose == Purpose::Score && plan.spec().datasets[index].test_path.is_none()
        });
        let needs = plan.needs(index);
        // The report shows velocities.
        let needs = Needs {
            labels: true,
            fold_column,
            derivative: needs.derivative.max(1),
            answered_only: true,
            ..needs
        };
        let job = Self::new(plan, index, purpose, load_dataset(plan, index, needs, work)?)?;
        job.warnings().iter().for_each(|warning| work.progress.note(&format!("  {warning}")));
        Ok(job)
    }

    pub fn new(plan: &'a Plan, index: usize, purpose: Purpose, dataset: Dataset) -> Result<Self> {
        let spec = plan.spec();
        let settings = &plan.spec().datasets[index];
        let blame = |error| plan.blame(index, error);
        let labels = Labels::of(&dataset.rows, settings).map_err(blame)?;
        let experiment = plan.experiment(index, &dataset)?;
        let folds = if dataset.survey.is_some() {
            spec.folds.for_survey(dataset.participants())
        } else {
            spec.folds.clone()
        };
        let divide = if purpose == Purpose::Score { Design::new } else { Design::for_training };
        let design = divide(&folds, &dataset.rows, dataset.observations.training_rows, &labels)
            .map_err(blame)?;
        Ok(Self {
            settings,
            protocol: spec.protocol,
            dataset,
            experiment,
            labels,
            folds,
            design,
            permutations: spec.permutations,
        })
    }

    /// Fits one ensemble on all training rows.
    pub fn train(&self, id: &str, work: &Work) -> Result<SavedModel> {
        SavedModel::new(
            self.study().fit(id, &work.context)?,
            self.labels.classes.clone(),
            self.settings,
            &self.dataset,
        )
    }

    pub fn shuffles(&self) -> Permutations<'_> {
        Permutations::new(
            self.study(),
            self.protocol,
            &self.folds,
            &self.dataset.rows,
            &self.labels,
        )
    }

    pub fn tasks(&self) -> Tasks<'_> {
        Tasks {
            study: self.study(),
            labels: &self.labels,
            protocol: self.protocol,
            shuffles: self.shuffles(),
            permutations: self.permutations,
            matrices: self.study().matrices(),
        }
    }

    pub fn study(&self) -> Study<'_> {
        let Dataset { observations, covariates, .. } = &self.dataset;
        Study { experiment: &self.experiment, observations, covariates, design: &self.design }
    }

    pub fn evaluate(&self, work: &Work) -> Result<Findings> {
        work.progress.note(&format!("running {}", self.settings.title()));
        let mut outcomes = self
            .study()
            .evaluate(&self.labels, self.protocol.with_check(), true, &work.context)?
            .into_iter();
        let outcome = outcomes.next().expect("the spec's protocol ran");
        let test = |shuffles: Permutations| {
            let p_values = shuffles.p_values(
                self.permutations,
                &outcome.model(SELECTED).expect("it is always there").scores,
                &work.context,
            )?;
            Ok::<_, crate::Error>(PermutationTest {
                count: self.permutations,
                shuffling: shuffles.shuffling(),
                p_values,
            })
        };
        Ok(Findings {
            title: self.settings.title(),
            simulated: self.settings.simulate.is_some(),
            description: format!("{} trials, {}", self.dataset.rows.len(), self.describe_folds()),
            scope: self.scope(),
            positive: self.labels.positive.map(|class| self.labels.classes[class].clone()),
            experiment: self.experiment.clone(),
            comparisons: work
                .context
                .timed("scores", || Comparisons::of(self.study(), &self.labels, &outcome)),
            permutations: (self.permutations > 0)
                .then(|| work.context.timed("permutations", || test(self.shuffles())))
                .transpose()?,
            outcome,
            nested: outcomes.next(),
        })
    }
}
