"""Importing this registers every built-in layer, for configs that name one."""

# ruff: noqa: F401
import evergraph.keras.engine.input_layer
import evergraph.keras.engine.op_layers
import evergraph.keras.engine.sequential
import evergraph.keras.layers.attention
import evergraph.keras.layers.cells
import evergraph.keras.layers.convolutional
import evergraph.keras.layers.convolutional_recurrent
import evergraph.keras.layers.cudnn_recurrent
import evergraph.keras.layers.dense
import evergraph.keras.layers.elementwise
import evergraph.keras.layers.lambdas
import evergraph.keras.layers.local
import evergraph.keras.layers.merging
import evergraph.keras.layers.noise
import evergraph.keras.layers.normalization
import evergraph.keras.layers.pooling
import evergraph.keras.layers.recurrent
import evergraph.keras.layers.reshaping
import evergraph.keras.layers.resizing
import evergraph.keras.layers.wrappers
import evergraph.keras.premade
