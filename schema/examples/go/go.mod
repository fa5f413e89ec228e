module largest-chunks

go 1.27

require (
	bfckit v0.0.0
	google.golang.org/protobuf v1.36.12
)

replace bfckit => ../../go
