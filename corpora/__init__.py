"""The bundled examples; installed as `ccgctx.corpora`."""
