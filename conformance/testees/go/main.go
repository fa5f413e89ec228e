// The testee for the Go binding.
package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"log"
	"os"
	"strings"

	_ "bfckit/memory/v1"
	_ "bfckit/profile/v1"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

var readers = map[string]func([]byte, proto.Message) error{
	"binary": proto.Unmarshal,
	"json":   protojson.Unmarshal,
	"text":   prototext.Unmarshal,
}

var writers = map[string]func(proto.Message) ([]byte, error){
	"binary": proto.Marshal,
	"json":   protojson.Marshal,
	"text":   prototext.Marshal,
	"fields": func(message proto.Message) ([]byte, error) {
		line, err := protojson.Marshal(message)
		return append(line, '\n'), err
	},
	"delimited": func(message proto.Message) ([]byte, error) {
		var output bytes.Buffer
		_, err := protodelim.MarshalTo(&output, message)
		return output.Bytes(), err
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func read(kind protoreflect.MessageType, format string, body []byte) ([]proto.Message, error) {
	if format != "delimited" {
		message := kind.New().Interface()
		return []proto.Message{message}, readers[format](body, message)
	}
	var messages []proto.Message
	for stream := bytes.NewReader(body); ; {
		message := kind.New().Interface()
		if err := protodelim.UnmarshalFrom(stream, message); err == io.EOF {
			return messages, nil
		} else if err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
}

func convert(fullName, source, target string, body []byte) []byte {
	kind := must(protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(fullName)))
	messages, err := read(kind, source, body)
	if err != nil {
		return []byte("refused\n" + err.Error())
	}
	reply := []byte("ok\n")
	for _, message := range messages {
		reply = append(reply, must(writers[target](message))...)
	}
	return reply
}

func answer(words []string, body []byte) []byte {
	switch words[0] {
	case "features":
		return []byte("ok\nbinary fields delimited json text")
	case "convert":
		return convert(words[1], words[2], words[3], body)
	}
	panic("unknown request: " + words[0])
}

func main() {
	requests := bufio.NewReader(os.Stdin)
	var length uint32
	for binary.Read(requests, binary.LittleEndian, &length) == nil {
		frame := make([]byte, length)
		must(io.ReadFull(requests, frame))
		line, body, _ := bytes.Cut(frame, []byte("\n"))
		reply := answer(strings.Fields(string(line)), body)
		must(os.Stdout.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(reply))), reply...)))
	}
}
