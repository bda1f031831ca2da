from mien_demo.main import main

raise SystemExit(main())
