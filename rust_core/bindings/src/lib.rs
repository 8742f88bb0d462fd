//! `wugd._core`: the engine's types and calls, as Python sees them. Its stubs are `_core.pyi`.

mod alternations;
mod call;
mod choices;
mod derivations;
mod design;
mod encode;
mod environments;
mod fit;
mod frameworks;
mod grammar;
mod hierarchical;
mod induce;
mod learners;
mod nested;
mod phonotactics;
mod pieces;
mod plain;
mod praat;
mod predictions;
mod resample;
mod sheet;
mod simulate;
mod tableaux;
mod typology;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::alternations::{learn_alternations, vowel_term};
    #[pymodule_export]
    use super::call::Control;
    #[pymodule_export]
    use super::choices::{best_parses, sample_outputs};
    #[pymodule_export]
    use super::derivations::{derive, fit_derivations, step_tableaux, surface_allomorphs};
    #[pymodule_export]
    use super::design::{Adviser, Experiments, WugMaker};
    #[pymodule_export]
    use super::environments::{EnvironmentSearch, inputs_decided};
    #[pymodule_export]
    use super::fit::{Submodel, covariance, fit, intervals};
    #[pymodule_export]
    use super::frameworks::{Evaluator, fringes_needed, harmonic_bounding, split_ranking};
    #[pymodule_export]
    use super::grammar::Grammar;
    #[pymodule_export]
    use super::hierarchical::{Trials, averaged_predictions};
    #[pymodule_export]
    use super::induce::{
        evolve_constraints, ground_constraints, induce_from_confusion, induce_from_neighbours,
        induce_from_templates, train_network,
    };
    #[pymodule_export]
    use super::learners::{best_strata, fit_noisy, learn_online, rank, ranking_posterior, train};
    #[pymodule_export]
    use super::nested::{nested_tableaux, read_json_tableaux};
    #[pymodule_export]
    use super::phonotactics::{
        learn_phonotactics, natural_classes, sample_words, score_words, segment_words,
        tabbed_marks, word_sums,
    };
    #[pymodule_export]
    use super::pieces::{Piece, check_json, json_pieces, protobuf_pieces};
    #[pymodule_export]
    use super::praat::{distribute, read_praat_grammar, read_praat_pairs};
    #[pymodule_export]
    use super::predictions::{MaxEnt, Predictions};
    #[pymodule_export]
    use super::resample::{Folds, Pool, outline};
    #[pymodule_export]
    use super::sheet::{
        Sheet, cell_number, column_letters, file_needs, is_utf8, join_columns, join_tableaux,
    };
    #[pymodule_export]
    use super::simulate::{simulate, simulation_seconds};
    #[pymodule_export]
    use super::tableaux::Tableaux;
    #[pymodule_export]
    use super::typology::Typology;

    #[pymodule_export]
    const BRIEF: usize = super::call::BRIEF;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
