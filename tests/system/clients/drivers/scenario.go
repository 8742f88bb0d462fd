// Takes the steps in a file, and prints a line of JSON for each.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"wugd"
	"wugd/wugdv1"
)

type step struct {
	Address, Key, As, Operation, CA string
	Request                         json.RawMessage
	Timeout                         float64
}

func take(s step) (proto.Message, error) {
	ctx := context.Background()
	options := wugd.Options{Key: s.Key, Timeout: time.Duration(s.Timeout * float64(time.Second))}
	if s.CA != "" {
		options.Credentials = must(credentials.NewClientTLSFromFile(s.CA, ""))
	} else {
		options.Credentials = insecure.NewCredentials()
	}
	conn := must(wugd.Connect(s.Address, options))
	defer conn.Close()
	grammars := wugdv1.NewGrammarServiceClient(conn)
	if s.Operation == "fit" {
		request, result := &wugdv1.FitRequest{}, &wugdv1.FitResult{}
		must(0, protojson.Unmarshal(s.Request, request))
		if s.As != "job" {
			return grammars.Fit(ctx, request)
		}
		return result, wugd.Wait(ctx, conn, must(wugd.Submit(ctx, conn, "fit", request)), result)
	}
	request, all := &wugdv1.PredictRequest{}, &wugdv1.PredictResult{}
	must(0, protojson.Unmarshal(s.Request, request))
	if s.As != "stream" {
		return grammars.Predict(ctx, request)
	}
	stream := must(grammars.PredictStream(ctx))
	for _, input := range request.Inputs {
		must(0, stream.Send(&wugdv1.PredictRequest{Model: request.Model, Inputs: []string{input}}))
		result, err := stream.Recv()
		if err != nil {
			return nil, err
		}
		proto.Merge(all, result)
	}
	return all, stream.CloseSend()
}

func main() {
	var steps []step
	must(0, json.Unmarshal(must(os.ReadFile(os.Args[1])), &steps))
	out := json.NewEncoder(os.Stdout)
	for _, s := range steps {
		result, err := take(s)
		if failure := (*wugd.Error)(nil); errors.As(err, &failure) {
			must(0, out.Encode(map[string]any{"error": failure.Code, "message": failure.Message}))
			continue
		}
		text := must(protojson.MarshalOptions{UseProtoNames: true}.Marshal(must(result, err)))
		must(0, out.Encode(json.RawMessage(text)))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
