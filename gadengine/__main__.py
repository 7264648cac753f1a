from gadengine.cli import main

raise SystemExit(main())
