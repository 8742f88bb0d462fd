# Generated from wugd.operations by `make generate`. Do not edit.
# ruff: noqa: E501
"""Each command's module, operation and summary, so that help imports none."""

COMMANDS = {
    "jobs list": ("admin.jobs", "list_jobs", "List jobs, newest first."),
    "jobs show": (
        "admin.jobs",
        "show_job",
        "Give a job's state and progress, and its result or the cause of its failure.",
    ),
    "jobs cancel": (
        "admin.jobs",
        "cancel_job",
        "Stop a job. One that has ended, or has already saved its model, is left as it is.",
    ),
    "jobs delete": (
        "admin.jobs",
        "delete_job",
        "Delete a job that has ended, with its result. A model that it saved stays.",
    ),
    "keys create": ("admin.keys", "create_key", "Make a key."),
    "keys list": ("admin.keys", "list_keys", "List the keys' names and scopes."),
    "keys revoke": (
        "admin.keys",
        "revoke_key",
        "Revoke a key. Within a second, no server accepts it.",
    ),
    "design next": (
        "experiments.adaptive",
        "next_items",
        "Choose the items whose answers will say most about the weights, or tell models apart.",
    ),
    "design rehearse": (
        "experiments.adaptive",
        "rehearse",
        "Simulate an experiment with adaptive and with random items, and compare their errors.",
    ),
    "experiment create": (
        "experiments.experiments",
        "create_experiment",
        "Save an experiment with a copy of its model, and open it. Doing so twice saves it once.",
    ),
    "experiment list": (
        "experiments.experiments",
        "list_experiments",
        "List the saved experiments.",
    ),
    "experiment show": (
        "experiments.experiments",
        "show_experiment",
        "Say how far an experiment and its participants have come.",
    ),
    "experiment update": (
        "experiments.experiments",
        "update_experiment",
        "Close or open an experiment, or change its origins. Nothing else about it can change.",
    ),
    "experiment delete": ("experiments.experiments", "delete_experiment", "Delete an experiment."),
    "participant delete": (
        "experiments.experiments",
        "delete_participant",
        "Delete a participant, with all their answers.",
    ),
    "participant welcome": (
        "experiments.participants",
        "show_welcome",
        "Give an open experiment's consent form, screening questions and instructions.",
    ),
    "participant admission": (
        "experiments.participants",
        "check_admission",
        "Say whether an experiment is open, full or closed, and find a recruiter's id in it.",
    ),
    "participant join": (
        "experiments.participants",
        "join_experiment",
        "Take part in an open experiment: get a token and trials.",
    ),
    "participant show": (
        "experiments.participants",
        "show_participant",
        "Give a participant's trials again, and say which are answered.",
    ),
    "participant respond": (
        "experiments.participants",
        "respond",
        "Answer a trial. The response is on disk before the reply, and is safe to send again.",
    ),
    "participant recording": (
        "experiments.participants",
        "get_recording",
        "Give a recording. `/experiments/{name}/audio/{audio}` serves the same as a file.",
    ),
    "design power": (
        "experiments.power",
        "power",
        "Simulate participants from a model, and find how many it takes to detect each constraint.",
    ),
    "experiment export": (
        "experiments.responses",
        "export_experiment",
        "Give an experiment's responses as tidy CSV.",
    ),
    "experiment import": (
        "experiments.responses",
        "import_responses",
        "Turn other programs' results into tidy CSV and counts. Nothing is stored.",
    ),
    "experiment fit": (
        "experiments.responses",
        "fit_responses",
        "Fit MaxEnt weights to an experiment's responses, or to other programs' results.",
    ),
    "fit": (
        "learning.fit",
        "fit",
        "Fit MaxEnt weights to tableaux, or to a word list with its grammar.",
    ),
    "scale": (
        "experiments.scale",
        "scale",
        "Fit a temperature, and multipliers for groups of constraints, to choices or ratings.",
    ),
    "score": (
        "experiments.score",
        "score",
        "Correlate a model's probabilities with wug choices or ratings, by item and by group.",
    ),
    "design wugs": (
        "experiments.wugs",
        "wugs",
        "Draw words that resemble a lexicon, are not in it, and fill a design's cells.",
    ),
    "convert": (
        "files.convert",
        "convert",
        "Write tableaux in another format, or a feature chart as the start of a grammar file.",
    ),
    "models show": (
        "grammars.models",
        "show_model",
        "Give a model's weights, its versions and how it was fitted.",
    ),
    "draw": (
        "files.draw",
        "draw",
        "Draw pictures, such as a study's or a report's, as SVG, PNG or PDF.",
    ),
    "report": (
        "files.draw",
        "report",
        "Set out any operation's result as one HTML page, with its tables and pictures.",
    ),
    "inspect": ("files.inspect", "inspect", "Say what a file holds and how it was read."),
    "evaluate": (
        "grammars.evaluate",
        "evaluate",
        "Give each candidate's probability, and the data's log likelihood, without learning.",
    ),
    "models list": (
        "grammars.models",
        "list_models",
        "List the bundled models, and the newest version of each saved one.",
    ),
    "models export": (
        "grammars.models",
        "export_model",
        "Give a model as one self-contained file.",
    ),
    "models import": (
        "grammars.models",
        "save_model",
        "Save a model as the next version of a name.",
    ),
    "models delete": (
        "grammars.models",
        "delete_model",
        "Delete a saved model, or one version of it.",
    ),
    "parse": (
        "grammars.parse",
        "parse",
        "Give the posterior over an output's parses or, without an output, the best candidates.",
    ),
    "sample": (
        "grammars.parse",
        "sample",
        "Draw outputs for each input, with the model's probabilities.",
    ),
    "predict": (
        "grammars.predict",
        "predict",
        "Give each input's candidates and their probabilities. A public model needs no key.",
    ),
    "tableau": (
        "grammars.tableau",
        "tableau",
        "Generate each input's candidates and count their violations.",
    ),
    "learn": (
        "learning.learn",
        "learn",
        "Learn weights or ranking values from one datum at a time, as the GLA does.",
    ),
    "induce templates": (
        "induction.alternations",
        "induce_from_templates",
        "On each error, write a random constraint against the wrong winner (Pizzo 2013).",
    ),
    "induce contexts": (
        "induction.alternations",
        "induce_from_contexts",
        "Construct a constraint for each context in which a feature's value is observed.",
    ),
    "induce confusion": (
        "induction.confusion",
        "induce_from_confusion",
        "Ban the sounds that a listener cannot hear well in a context (Flack 2007).",
    ),
    "environments": (
        "induction.environments",
        "environments",
        "Rank new contexts by their gain in likelihood, with a permutation test for trying so many.",
    ),
    "induce evolution": (
        "induction.evolution",
        "evolve_constraints",
        "Breed constraints, which are parts of forms, until they sort the forms (Moreton 2010).",
    ),
    "induce grounding": (
        "induction.grounding",
        "ground_constraints",
        "Judge every constraint against a map of phonetic difficulty (Hayes 1999).",
    ),
    "induce neighbours": (
        "induction.neighbours",
        "induce_from_neighbours",
        "Induce phonotactic constraints from errors, against unheard neighbours of heard words.",
    ),
    "induce network": (
        "induction.network",
        "train_network",
        "Train a network on roots of one length, and score others (Alderete, Tupper & Frisch 2013).",
    ),
    "alternations learn": (
        "induction.pairs.learn",
        "learn_alternations",
        "Learn a MaxEnt grammar that inflects new words, from bases and their derived forms.",
    ),
    "phonotactics evaluate": (
        "induction.phonotactics.evaluate",
        "evaluate_phonotactics",
        "Compare a phonotactic grammar with ratings or unseen words, beside simple baselines.",
    ),
    "phonotactics export": (
        "induction.phonotactics.export",
        "export_phonotactics",
        "Write a phonotactic grammar in the UCLA learner's files, or such a grammar in wugd's.",
    ),
    "phonotactics learn": (
        "induction.phonotactics.learn",
        "learn_phonotactics",
        "Learn which sequences of natural classes a word list avoids, and how strongly.",
    ),
    "phonotactics sample": (
        "induction.phonotactics.sample",
        "sample_phonotactics",
        "Draw words with a phonotactic grammar's probabilities.",
    ),
    "phonotactics score": (
        "induction.phonotactics.score",
        "score_phonotactics",
        "Give each word's penalty under a phonotactic grammar, and the violations behind it.",
    ),
    "bootstrap": (
        "inference.bootstrap",
        "bootstrap",
        "Refit MaxEnt weights to data drawn with replacement, and give percentile intervals.",
    ),
    "compare": (
        "inference.compare",
        "compare",
        "Compare models of the same data by information criteria, and test those that are nested.",
    ),
    "cross-validate": (
        "inference.cross_validate",
        "cross_validate",
        "Learn without each fold of tokens, inputs or participants, and score it. It can tune σ.",
    ),
    "monte-carlo": (
        "inference.monte_carlo",
        "monte_carlo",
        "Simulate an experiment from a grammar, refit, and place its real weights among those.",
    ),
    "drop-one": (
        "inference.selection",
        "drop_one",
        "Refit MaxEnt without each constraint, and test what is lost by likelihood ratio.",
    ),
    "stepwise": (
        "inference.selection",
        "stepwise",
        "Drop or add one constraint at a time, for as long as an information criterion falls.",
    ),
    "varbrul": (
        "inference.varbrul",
        "varbrul",
        "Give factor weights, as VARBRUL and Goldvarb do, from a table of coded tokens.",
    ),
    "rank": (
        "learning.rank",
        "rank",
        "Find a ranking, or HG weights, that gives the observed winners, or show why none does.",
    ),
    "study": (
        "study",
        "study",
        "Replicate a published study, and give each figure beside the published one.",
    ),
    "bounding": (
        "typology.candidates",
        "bounding",
        "Say which candidates are harmonically bounded, and by which rivals.",
    ),
    "acceptability": (
        "typology.candidates",
        "acceptability",
        "Give Boersma's pairwise acceptability, in Stochastic OT unless told otherwise.",
    ),
    "bands": ("typology.candidates", "bands", "Grade each output by Hayes's strictness bands."),
    "iterate": (
        "typology.iterate",
        "iterate",
        "Pass each language down chains of learners, and see what is kept and what it becomes.",
    ),
    "learnability": (
        "typology.learnability",
        "learnability",
        "Run many online learners on each language, and compare their errors over time.",
    ),
    "typology": (
        "typology.typology",
        "typology",
        "Find every language that some ranking, or some positive weights, can give.",
    ),
}
