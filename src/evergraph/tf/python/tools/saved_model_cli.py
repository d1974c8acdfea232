"""`tensorflow.python.tools.saved_model_cli`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tools.saved_model_cli import (
        create_parser,
        get_meta_graph_def,
        get_signature_def_map,
        load_inputs_from_input_arg_string,
        main,
        preprocess_input_examples_arg_string,
        preprocess_input_exprs_arg_string,
        preprocess_inputs_arg_string,
        run,
        run_saved_model_with_feed_dict,
        scan,
        scan_meta_graph_def,
        show,
    )

if __name__ == "__main__":
    from evergraph.tools.saved_model_cli import main

    main()
else:
    __getattr__ = lazy_names(__name__)
