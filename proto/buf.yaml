version: v2
lint:
  use:
    - STANDARD
  except:
    # A message is named after its pydantic twin, and PredictStream shares Predict's.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
